#include "fuzz/generate/large.h"

#include "fuzz/generate/layers.h"
#include "fuzz/generate/motifs.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"
#include "oracle/check/cost.h"

#include <math.h>

enum {
    MOTIF_PERCENT = 40,
    /* A compiler leaves lone products to a library. Its own code is in the loops that it fuses. */
    SLOW_MOTIF_PERCENT = 70,
    LEAST_HIGH_RANK = 5,
};

/*
 * Extents from real models: heads, channels, hidden and feed-forward widths, sequence lengths and
 * vocabularies.
 */
static const int64_t model_widths[] = {64,   64,   80,   96,   128,  128,  197,   224,   256,
                                       320,  384,  512,  768,  768,  1000, 1024,  1280,  1536,
                                       2048, 3072, 4096, 4096, 5120, 8192, 11008, 32000, 50257};

static double random_fraction(dice *d) {
    return (double)(random_bits(d) >> 11) * 0x1p-53;
}

/* Draws one of the three largest model widths up to `most`. Returns 0 if none fits. */
static int64_t model_width(dice *d, int64_t most) {
    size_t fitting = 0;
    while (fitting < COUNT_OF(model_widths) && model_widths[fitting] <= most)
        fitting++;
    return fitting > 0 ? model_widths[fitting - 1 - random_index(d, fitting < 3 ? fitting : 3)] : 0;
}

static int64_t extent_near(dice *d, double wanted) {
    int64_t most = (int64_t)fmax(wanted, 1);
    if (most < 8)
        return most;
    int64_t roll = random_between(d, 0, 99);
    int64_t width = roll < 20 ? model_width(d, most) : 0;
    if (width > most / 4)
        return width;
    if (roll < 55)
        return (INT64_C(1) << ilogb((double)most)) + random_between(d, -1, 1);
    int64_t extent = random_between(d, most - most / 3, most);
    return roll < 65 && extent >= 16 ? extent - extent % 16 : extent;
}

/* Draws an extent of two or three blocks of a power of two, and then a short tail. */
static int64_t extent_past_blocks(dice *d, double wanted) {
    if (wanted < 32)
        return extent_near(d, wanted);
    int64_t block = INT64_C(1) << (ilogb(wanted) - 1);
    return (int64_t)wanted / block * block + random_between(d, 1, block < 32 ? block / 4 : 15);
}

void large_extents(dice *d, double product, int64_t *extents, size_t count) {
    bool is_balanced = chance(d, 60);
    bool are_past_blocks = is_balanced && chance(d, 50);
    // A real tensor of high rank has some axes of one or two cells, which compilers drop or unroll.
    size_t short_axes = count >= LEAST_HIGH_RANK && chance(d, 70) ? (count + 1) / 2 : 0;
    for (size_t i = 0; i < short_axes; i++)
        product = fmax(product / (double)(extents[i] = 1 + (i > 0 && chance(d, 80))), 1);
    for (size_t i = short_axes; i < count; i++) {
        double left = (double)(count - i);
        double spread = is_balanced ? 0.85 + 0.3 * random_fraction(d) : 2 * random_fraction(d);
        double wanted = pow(product, i + 1 == count ? 1 : spread / left);
        extents[i] = are_past_blocks ? extent_past_blocks(d, wanted) : extent_near(d, wanted);
        product = fmax(product / (double)extents[i], 1);
    }
    shuffle(d, extents, count);
}

int64_t large_budget(double work) {
    int64_t cells = (int64_t)fmin(work / 4, LARGE_MOST_CELLS);
    return cells + cells / 8; // Leave room for extents just past a power of two.
}

/* Draws a shape whose last extent is a width that real models have. */
static ls_shape model_shape(dice *d, double cells) {
    static const int64_t widths[] = {64, 128, 768, 4096};
    ls_shape shape = {.rank = (int)random_between(d, 2, 4)};
    int64_t width = chance(d, 60) ? RANDOM_ITEM(d, widths) : RANDOM_ITEM(d, model_widths);
    large_extents(d, cells / (double)width, shape.extents, (size_t)shape.rank - 1);
    shape.extents[shape.rank - 1] = width;
    return shape;
}

ls_shape large_shape(dice *d, double cells) {
    static const int ranks[] = {1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8};
    if (chance(d, 20))
        return model_shape(d, cells);
    ls_shape shape = {.rank = RANDOM_ITEM(d, ranks)};
    large_extents(d, cells, shape.extents, (size_t)shape.rank);
    return shape;
}

/* Now and then the matrix is stored the other way round, and an op transposes it. */
static int64_t add_matrix(draft *d, ls_shape batch, int64_t rows, int64_t columns, ls_type type) {
    bool is_swapped = profile_allows(d->profile, LS_OP_SWAP) && chance(d->dice, 15);
    ls_shape shape = batch;
    shape.extents[shape.rank++] = is_swapped ? columns : rows;
    shape.extents[shape.rank++] = is_swapped ? rows : columns;
    int64_t source = add_typed_source(d, &shape, type);
    if (source < 0 || !is_swapped)
        return source;
    return draft_add(d, &(case_node){.op = LS_OP_SWAP,
                                     .parents = draft_list(d, &source, 1),
                                     .attrs.of[LS_KEY_DEPTH].integer = batch.rank});
}

static bool start_matmul(draft *d) {
    double terms = d->profile->large_work * TERMS_FOR_A_CELL * 0.8;
    ls_shape batch = {.rank = chance(d->dice, 80) ? 0 : (int)random_between(d->dice, 1, 2)};
    for (int axis = 0; axis < batch.rank; axis++)
        terms /= (double)(batch.extents[axis] = random_between(d->dice, 1, 4));
    int64_t extents[3];
    large_extents(d->dice, terms, extents, 3);
    int64_t parents[2];
    ls_type left = random_lead(d, LS_OP_MATMUL);
    ls_type right = random_type(d->dice, partner_types(d->profile, LS_OP_MATMUL, 1, left));
    parents[0] = add_matrix(d, batch, extents[0], extents[1], left);
    parents[1] =
        add_matrix(d, chance(d->dice, 60) ? batch : (ls_shape){0}, extents[1], extents[2], right);
    return parents[0] >= 0 && parents[1] >= 0 && add_op_on(d, LS_OP_MATMUL, parents, 2) >= 0;
}

/*
 * The ops that multiply matrices are favoured, since they have the most ways to be blocked. The
 * draft stays empty if what is drawn does not fit.
 */
static void start(draft *d) {
    static const ls_op products[] = {LS_OP_MATMUL, LS_OP_MATMUL, LS_OP_MATMUL, LS_OP_MATMUL,
                                     LS_OP_MATMUL, LS_OP_CONV,   LS_OP_CONV,   LS_OP_ATTENTION};
    bool is_slow = d->profile->supports && d->profile->supports->is_slow;
    if (chance(d->dice, is_slow ? SLOW_MOTIF_PERCENT : MOTIF_PERCENT) &&
        add_motif(d, d->tensor_cells))
        return;
    ls_op op = RANDOM_ITEM(d->dice, products);
    if (!profile_allows(d->profile, op) || !chance(d->dice, 45))
        op = random_op(d);
    double cells = fmin(d->profile->large_work / 4, LARGE_MOST_CELLS);
    bool has_op = false;
    if (op == LS_OP_MATMUL) {
        has_op = start_matmul(d);
    } else if (is_layer(op)) {
        has_op = add_fresh_layer(d, op, (int64_t)cells / 2) >= 0;
    } else {
        ls_shape shape = large_shape(d->dice, chance(d->dice, 60) ? cells : cells / 2);
        has_op = add_typed_source(d, &shape, random_lead(d, op)) == 0 && add_op(d, op, 0) >= 0;
    }
    if (!has_op)
        d->c->node_count = 0;
    else if (chance(d->dice, 25))
        add_random_ops(d, (int)random_between(d->dice, 1, 3));
}

static bool is_moderate(const case_data *data, ls_type type) {
    float most = (float)fmin(0x1p20, sqrt(sqrt(ls_types[type].most)));
    for (size_t i = 0; i < data->words.length; i++) {
        float size = fabsf(data->words.items[i]);
        if (size != 0 && !(size >= 0x1p-20F && size <= most))
            return false;
    }
    return data->kind != DATA_BITS;
}

void moderate_data(draft *d) {
    for (case_node *node = d->c->nodes; node < d->c->nodes + d->c->node_count; node++) {
        ls_type type = node->values.type;
        if (has_free_data(d, node) && ls_is_float(type) && !is_moderate(&node->data, type))
            node->data = (case_data){DATA_UNIFORM, .seed = random_bits(d->dice) >> 40,
                                     node->data.patch_count, node->data.patches};
    }
}

static bool allows(ls_op op) {
    (void)op;
    return true;
}

/* Large cases have few special words, since one of them can spoil a whole row of results. */
const profile large_cases = {
    .allows = allows,
    .most_ops = 6,
    .layer_percent = 50,
    .special_percent = 4,
    .exact_percent = 30,
    .setup_percent = 20,
    .start = start,
};
