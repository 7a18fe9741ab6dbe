#include "fuzz/generate/sources.h"

#include "fuzz/generate/edges.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/words.h"
#include "oracle/case/edit.h"

#include <math.h>

/* A listed word is slow to write and read, so most cells come from seeds. */
enum {
    USUAL_WORDS = 7,
    MOST_WORDS = 24,
    MOST_PATCHES = 6,
    MOST_SPELLED = 1 << 16,
};

float random_word(draft *d, domain values) {
    size_t slot = random_index(d->dice, COUNT_OF(d->recent));
    if (chance(d->dice, 20))
        return related_cell(d->dice, values,
                            fitted_cell(values, d->recent_types[slot], d->recent[slot]));
    d->recent_types[slot] = values.type;
    d->recent[slot] = chance(d->dice, d->profile->special_percent) ? special_cell(d->dice, values)
                                                                   : ordinary_cell(d->dice, values);
    return d->recent[slot];
}

static word_list random_words(draft *d, domain values, size_t length) {
    float *words = draft_new(d, length, sizeof *words);
    for (size_t i = 0; i < length; i++)
        words[i] = random_word(d, values);
    return (word_list){length, words};
}

int64_t random_cell(dice *d, int64_t cells) {
    int64_t near_end = random_between(d, 0, cells < 17 ? cells - 1 : 16);
    switch (random_index(d, 5)) {
    case 0:
        return cells - 1;
    case 1:
        return cells - 1 - near_end;
    case 2:
        return near_end;
    default:
        return random_between(d, 0, cells - 1);
    }
}

void patch_data(draft *d, domain values, case_data *data, int64_t cells) {
    if (cells == 0)
        return;
    size_t dropped = data->patch_count >= MOST_PATCHES;
    size_t kept = data->patch_count - dropped;
    patch *patches = draft_new(d, kept + 1, sizeof *patches);
    for (size_t i = 0; i < kept; i++)
        patches[i] = data->patches[dropped + i];
    patches[kept].index = random_cell(d->dice, cells);
    patches[kept].word =
        chance(d->dice, 70) ? special_cell(d->dice, values) : random_word(d, values);
    data->patches = patches;
    data->patch_count = kept + 1;
}

/*
 * Draws terms that are hard to sum: a few at one scale, some with their negations, which leave a
 * tie or nearly one; and others so much smaller that they affect only an exact sum.
 */
static case_data cancelling_data(draft *d, domain values) {
    static const int drops[] = {0, 0, 1, 23, 24, 24, 25, 48, 53, 54, 80};
    size_t length = 2 + random_index(d->dice, USUAL_WORDS);
    float *words = draft_new(d, length, sizeof *words);
    int scale = (int)random_between(d->dice, -30, chance(d->dice, 70) ? 30 : 127);
    int precision = ls_types[values.type].precision;
    const int narrow_drops[] = {0, 0, 1, precision - 1, precision, precision, precision + 1, 24};
    if (values.type != LS_F32 && values.type != LS_BF16)
        scale = (int)random_between(d->dice, -2, ilogb(ls_types[values.type].most) / 2);
    for (size_t i = 0; i < length; i++) {
        int drop = values.type == LS_F32 ? RANDOM_ITEM(d->dice, drops)
                                         : RANDOM_ITEM(d->dice, narrow_drops);
        float fraction =
            chance(d->dice, 60) ? 1 : 1 + (float)(random_bits(d->dice) >> 41) * 0x1p-23F;
        words[i] = ldexpf(chance(d->dice, 30) ? -fraction : fraction, scale - drop);
        if (i > 0 && chance(d->dice, 25))
            words[i] = -words[random_index(d->dice, i)];
    }
    for (size_t i = 0; i < length; i++)
        words[i] = fitted_cell(values, LS_F32, words[i]);
    return (case_data){DATA_CYCLE, .words = {length, words}};
}

/*
 * Draws data whose sums are exact: small nonzero integers, so that any term which is dropped or
 * doubled shows; or zeros with one other word, which shows where that word is read from.
 */
static case_data exact_data(draft *d, domain values, int64_t cells) {
    static const size_t lengths[] = {1, 3, 5, 7, 11, 13};
    bool is_one_hot = cells > 0 && chance(d->dice, 20);
    size_t length = is_one_hot ? 1 : RANDOM_ITEM(d->dice, lengths);
    float *words = draft_new(d, length, sizeof *words);
    bool has_signs = least_in(values) < 0;
    words[0] = domain_nearest(values, 0);
    for (size_t i = 0; !is_one_hot && i < length; i++) {
        double size = (double)random_between(d->dice, 1, 7);
        words[i] = domain_nearest(values, has_signs && chance(d->dice, 35) ? -size : size);
    }
    case_data data = {DATA_CYCLE, .words = {length, words}};
    if (is_one_hot) {
        patch *hot = draft_new(d, 1, sizeof *hot);
        *hot = (patch){random_cell(d->dice, cells), chance(d->dice, 60)
                                                        ? domain_nearest(values, 1)
                                                        : ordinary_cell(d->dice, values)};
        data.patches = hot;
        data.patch_count = 1;
    }
    return data;
}

/*
 * Draws terms of one sign, whose sums outgrow a narrow accumulator soonest. Floats are near 1, so
 * that the result still fits its type. Integers are at an end of theirs, as in 255 times -128.
 */
static case_data one_sign_data(draft *d, domain values) {
    size_t length = 1 + 2 * random_index(d->dice, 3);
    float *words = draft_new(d, length, sizeof *words);
    bool is_negative = least_in(values) < 0 && chance(d->dice, 40);
    for (size_t i = 0; i < length; i++) {
        double step = i == 0 && chance(d->dice, 70) ? 0 : (double)random_between(d->dice, 0, 15);
        double end = is_negative ? least_in(values) + step : most_in(values) - step;
        double near_one = (1 - step / 23) * (is_negative ? -1 : 1);
        words[i] = domain_nearest(values, ls_is_float(values.type) ? near_one : end);
    }
    return (case_data){DATA_CYCLE, .words = {length, words}};
}

case_data class_data(draft *d, domain values) {
    word_list classes = class_words();
    if (is_plain_f32(values))
        return (case_data){DATA_CYCLE, .words = classes};
    float *words = draft_new(d, classes.length, sizeof *words);
    for (size_t i = 0; i < classes.length; i++) {
        double number = classes.items[i];
        if (fpclassify(classes.items[i]) == FP_SUBNORMAL)
            number = ls_is_float(values.type) ? 3 * ls_least_subnormal(values.type) : -1;
        words[i] = domain_nearest(values, number);
    }
    return (case_data){DATA_CYCLE, .words = {classes.length, words}};
}

/* An iota would drown a short float type in overflow, or stay at the end of a float's range. */
static bool suits_iota(domain values, int64_t cells) {
    return !ls_is_float(values.type) ||
           (double)cells * (double)cells * (double)cells <= most_in(values);
}

case_data random_data(draft *d, domain values, int64_t cells) {
    if (values.type != LS_F32 && values.type != LS_BOOL &&
        chance(d->dice, ls_is_float(values.type) ? 10 : 18))
        return one_sign_data(d, values);
    if (d->is_exact)
        return exact_data(d, values, cells);
    int special = d->profile->special_percent;
    case_data data = {.kind = DATA_UNIFORM};
    if (cells <= 4 && chance(d->dice, 75)) {
        data = (case_data){DATA_LISTED, .words = random_words(d, values, (size_t)cells)};
    } else if (ls_is_float(values.type) && chance(d->dice, d->profile->cancelling_percent)) {
        data = cancelling_data(d, values);
    } else if (chance(d->dice, 6)) {
        data = class_data(d, values);
    } else if (chance(d->dice, 10 + special / 2)) {
        size_t most = chance(d->dice, special / 2) ? MOST_WORDS : USUAL_WORDS;
        data = (case_data){DATA_CYCLE,
                           .words = random_words(d, values, 1 + random_index(d->dice, most))};
    } else if (chance(d->dice, 15) && suits_iota(values, cells)) {
        data.kind = DATA_IOTA;
    } else {
        data.kind = chance(d->dice, special) ? DATA_BITS : DATA_UNIFORM;
        // Small seeds repeat, which gives two tensors the same cells.
        data.seed = random_bits(d->dice) >> (chance(d->dice, 15) ? 63 : random_index(d->dice, 48));
    }
    while (data.kind != DATA_LISTED && chance(d->dice, 20 + special / 2))
        patch_data(d, values, &data, cells);
    return data;
}

case_data identity_data(draft *d, domain values) {
    float *word = draft_new(d, 1, sizeof *word);
    *word = fitted_cell(values, LS_F32, identity_word(d->dice));
    return (case_data){DATA_CYCLE, .words = {1, word}};
}

case_node *source_behind(draft *d, int64_t id) {
    case_node *node = &d->c->nodes[id];
    while (ls_op_moves(node->op))
        node = &d->c->nodes[node->parents.items[0]];
    return has_free_data(d, node) && !d->keeps_data[node - d->c->nodes] ? node : NULL;
}

float *start_cycle(draft *d, case_node *source, size_t length) {
    float *words = draft_new(d, length, sizeof *words);
    source->data = (case_data){DATA_CYCLE, .words = {length, words}};
    return words;
}

void own_data(draft *d, case_data *data) {
    data->words.items = case_keep(d->c, data->words.items, data->words.length, sizeof(float));
    data->patches = case_keep(d->c, data->patches, data->patch_count, sizeof(patch));
}

void retype_data(draft *d, case_data *data, ls_type from, domain values) {
    own_data(d, data);
    for (size_t i = 0; i < data->words.length; i++)
        ((float *)data->words.items)[i] = fitted_cell(values, from, data->words.items[i]);
    for (size_t i = 0; i < data->patch_count; i++)
        ((patch *)data->patches)[i].word = fitted_cell(values, from, data->patches[i].word);
}

void refit_data(draft *d, case_data *data, int64_t cells) {
    if (data->words.length > MOST_WORDS)
        data->words.length = MOST_WORDS;
    if (data->kind == DATA_LISTED && (int64_t)data->words.length != cells)
        data->kind = DATA_CYCLE;
    if (data->kind == DATA_CYCLE && data->words.length == 0)
        data->kind = DATA_IOTA;

    size_t count = cells == 0 ? 0 : data->patch_count;
    data->patch_count = count < MOST_PATCHES ? count : MOST_PATCHES;
    patch *patches = draft_new(d, data->patch_count, sizeof *patches);
    for (size_t i = 0; i < data->patch_count; i++)
        patches[i] = (patch){data->patches[i].index % cells, data->patches[i].word};
    data->patches = patches;
}

bool may_be_const(const draft *d, const ls_shape *shape) {
    const support *s = d->profile->supports;
    return !s || !s->is_remote || cells_in(shape) <= MOST_SPELLED;
}

int64_t add_source(draft *d, const ls_shape *shape, domain values, bool is_const, case_data data) {
    case_node node = {.op = is_const ? LS_OP_CONST : LS_OP_PARAM,
                      .attrs.of[LS_KEY_SHAPE].list = draft_extents(d, shape),
                      .values = values,
                      .data = data};
    if (d->c->node_count == 0)
        node.op = LS_OP_INPUT;
    return draft_add(d, &node);
}

/* A range makes the wide integers small enough not to wrap, and stands for four bits in a byte. */
domain random_domain(draft *d, ls_type type) {
    domain values = {type};
    bool is_wide = type == LS_I32 || type == LS_I64;
    if (ls_is_float(type) || type == LS_BOOL || !chance(d->dice, is_wide ? 60 : 15))
        return values;
    double half = is_wide && chance(d->dice, 70) ? 100 : 8;
    return (domain){type, true, domain_nearest(values, -half),
                    domain_nearest(values, type == LS_U8 ? 2 * half - 1 : half - 1)};
}

int64_t add_random_source(draft *d, const ls_shape *shape) {
    return add_typed_source(d, shape, d->type);
}

int64_t add_typed_source(draft *d, const ls_shape *shape, ls_type type) {
    if (ls_shape_check_limits(shape, NULL) != LS_OK)
        return -1;
    bool is_const = d->c->node_count > 0 && chance(d->dice, 35) && may_be_const(d, shape);
    domain values = random_domain(d, type);
    return add_source(d, shape, values, is_const,
                      chance(d->dice, is_const ? 40 : 4) ? identity_data(d, values)
                                                         : random_data(d, values, cells_in(shape)));
}

int64_t add_stretched_source(draft *d, const ls_shape *shape, ls_type type) {
    draft_mark mark = draft_mark_of(d);
    ls_shape own =
        chance(d->dice, 50) ? (ls_shape){0} : narrowed_shape(d->dice, shape, d->tensor_cells);
    int64_t source = add_typed_source(d, &own, type);
    case_node node = {.op = LS_OP_BROADCAST_TO, .parents = draft_list(d, &source, 1)};
    node.attrs.of[LS_KEY_SHAPE].list = draft_extents(d, shape);
    int64_t id = source < 0 ? -1 : draft_add(d, &node);
    if (id < 0)
        draft_go_back(d, mark);
    return id;
}
