#include "fuzz/generate/data_classes.h"

#include "fuzz/generate/edges.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/words.h"
#include "oracle/case/edit.h"
#include "oracle/support/status.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* The other sources get ordinary data, as weights beside an unusual input would have. */
    CLASS_PERCENT = 70,
    LONGEST_CYCLE = 23,
    F32_MEAN_BITS = 14,
};

/* A source that is being given data. */
typedef struct filling {
    dice *dice;
    test_case *c;
    case_node *source;
    bool keeps_range;
} filling;

/* Cycles of different prime lengths bring each word of one source beside each of another's. */
static void fill_cycle(const filling *f, float (*draw)(const filling *, size_t place)) {
    static const size_t lengths[] = {7, 11, 13, 17, LONGEST_CYCLE};
    float words[LONGEST_CYCLE];
    size_t length = RANDOM_ITEM(f->dice, lengths);
    size_t turn = random_index(f->dice, length);
    for (size_t i = 0; i < length; i++)
        words[(i + turn) % length] = draw(f, i);
    f->source->data =
        (case_data){DATA_CYCLE, .words = {length, case_keep(f->c, words, length, sizeof *words)}};
}

static float uniform_word(const filling *f, size_t place) {
    (void)place;
    return domain_uniform(f->source->values, random_bits(f->dice));
}

/* Fills the source with distinct cells, as near to this range as its own allows. */
static void fill_between(const filling *f, double least, double most) {
    domain own = f->source->values;
    f->source->values =
        (domain){own.type, true, domain_nearest(own, least), domain_nearest(own, most)};
    f->source->data = (case_data){DATA_UNIFORM, .seed = random_bits(f->dice) >> 40};
    if (f->keeps_range) {
        fill_cycle(f, uniform_word);
        f->source->values = own;
    }
}

static void fill_ordinary(const filling *f) {
    domain own = f->source->values;
    double size = ls_is_float(own.type) && chance(f->dice, 50) ? 1 : 6;
    if (own.has_range)
        f->source->data = (case_data){DATA_UNIFORM, .seed = random_bits(f->dice) >> 40};
    else
        fill_between(f, -size, size);
}

static float tied_word(const filling *f, size_t place) {
    static const double few[] = {0, 0, 1, 1, 2, 2, -1, 0.5};
    (void)place;
    return domain_nearest(f->source->values, RANDOM_ITEM(f->dice, few));
}

static float edge_word(const filling *f, size_t place) {
    (void)place;
    float word = special_cell(f->dice, f->source->values);
    return isfinite(ls_number_of(f->source->values.type, word))
               ? word
               : ordinary_cell(f->dice, f->source->values);
}

static float class_word(const filling *f, size_t place) {
    word_list classes = class_words();
    return place < classes.length ? fitted_cell(f->source->values, LS_F32, classes.items[place])
                                  : special_cell(f->dice, f->source->values);
}

/* One special cell leaves the other rows of a result to judge. */
static void fill_but_for_one(const filling *f) {
    static const double specials[] = {NAN, NAN, INFINITY, -INFINITY};
    ls_shape shape = source_shape(f->source);
    int64_t cells = ls_shape_count(&shape);
    f->source->data = (case_data){DATA_UNIFORM, .seed = random_bits(f->dice) >> 40};
    if (cells == 0)
        return;
    patch one = {random_cell(f->dice, cells),
                 domain_nearest(f->source->values, RANDOM_ITEM(f->dice, specials))};
    f->source->data.patches = case_keep(f->c, &one, 1, sizeof one);
    f->source->data.patch_count = 1;
}

/* As large as still leaves the type a spread. */
static double large_mean(ls_type type) {
    int bits = ls_is_float(type) ? ls_types[type].precision - 3 : 6;
    return ldexp(1, bits < F32_MEAN_BITS ? bits : F32_MEAN_BITS);
}

static void fill(const filling *f, data_class wanted) {
    ls_type type = f->source->values.type;
    switch (wanted) {
    case CLASS_NEGATIVE:
        fill_between(f, -9, -1);
        break;
    case CLASS_POSITIVE:
        fill_between(f, ls_is_float(type) ? 0.125 : 1, 4);
        break;
    case CLASS_TIES:
        fill_cycle(f, tied_word);
        break;
    case CLASS_LARGE_MEAN:
        fill_between(f, large_mean(type) - 1, large_mean(type) + 1);
        break;
    case CLASS_EDGES:
        fill_cycle(f, edge_word);
        break;
    case CLASS_FEW_SPECIAL:
        fill_but_for_one(f);
        break;
    case CLASS_ALL_SPECIAL:
        fill_cycle(f, class_word);
        break;
    default:
        fill_ordinary(f);
    }
}

/* A flag for each id, for the caller to free: whether some op's indices come from the node. */
static bool *nodes_behind_indices(const test_case *c) {
    bool *is_behind = required(calloc(c->node_count, sizeof *is_behind));
    for (size_t id = c->node_count; id-- > 0;) {
        const case_node *node = &c->nodes[id];
        for (size_t i = 0; i < node->parents.length; i++)
            is_behind[node->parents.items[i]] |= is_behind[id] || ls_op_has_indices_in(node->op, i);
    }
    return is_behind;
}

test_case *with_data_of_class(const test_case *c, data_class wanted, bool keeps_ranges, dice *d) {
    test_case *copy = case_copy(c);
    copy->expectation_count = 0;
    bool *is_behind_indices = nodes_behind_indices(c);
    for (size_t id = 0; wanted != CLASS_AS_DRAWN && id < c->node_count; id++) {
        case_node *source = &copy->nodes[id];
        ls_type type = source->values.type;
        if (!ls_op_is_bound(source->op) || (is_behind_indices[id] && !ls_is_float(type)))
            continue;
        if (!keeps_ranges)
            source->values = (domain){type};
        // One result past 32 bits leaves a case out, and a mask has no classes.
        bool stays_plain = type == LS_BOOL || (type == LS_I64 && wanted > CLASS_AS_DRAWN);
        bool is_of_class = !stays_plain && (id == 0 || chance(d, CLASS_PERCENT));
        fill(&(filling){d, copy, source, keeps_ranges}, is_of_class ? wanted : CLASS_ORDINARY);
    }
    free(is_behind_indices);
    return copy;
}
