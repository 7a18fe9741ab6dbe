#include "fuzz/generate/range.h"

#include "fuzz/generate/edges.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/sources.h"

#include <math.h>

enum {
    TRIES = 6,
    SUBSTITUTE_WORDS = 23, /* a prime, so that a cycle of them visits every vector lane */
};

static bool takes_cell(const support *s, ls_type type, float cell) {
    return supports_word(s, cell) && !(s->excludes & LS_NO_SUBNORMALS && cell != 0 &&
                                       fabsf(cell) < ls_types[type].least_normal);
}

/*
 * Draws a word in the range, and often one of its ends, where a kernel is most likely to be wrong.
 * If the domain has no word in the range, the one that is returned is outside it.
 */
static float word_in_range(draft *d, const support *s, domain values) {
    double least = fmax(s->least, least_in(values));
    double most = fmin(s->most, most_in(values));
    for (int try = 0; try < (values.type == LS_F32 ? TRIES : 4 * TRIES); try++) {
        double share = chance(d->dice, 25) ? chance(d->dice, 50)
                                           : (double)(random_bits(d->dice) >> 11) * 0x1p-53;
        // Nearly all of a short type's whole range would overflow in the first op.
        bool is_drawn =
            chance(d->dice, values.type != LS_F32 && most - least > most_in(values) ? 95 : 60);
        float word = is_drawn ? random_word(d, values)
                              : domain_nearest(values, least + share * (most - least));
        if (takes_cell(s, values.type, word))
            return word;
    }
    return domain_nearest(values, most);
}

static bool is_recipe_in_range(const support *s, const case_node *source, int64_t cells) {
    domain values = source->values;
    data_kind kind = source->data.kind;
    if (kind == DATA_LISTED || kind == DATA_CYCLE)
        return true;
    if (s->excludes & LS_NO_SUBNORMALS && !is_plain_f32(values) &&
        (values.has_range || values.type != LS_BF16))
        return false;
    if (values.has_range)
        return s->least <= values.least && s->most >= values.most;
    if (kind == DATA_IOTA)
        return values.type == LS_F32 && s->least <= 0 && s->most >= (float)cells;
    return kind == DATA_UNIFORM && s->least <= -1 && s->most >= 1;
}

static bool fit_word(draft *d, const support *s, domain values, float *word, bool is_kept) {
    if (!is_kept || !takes_cell(s, values.type, *word))
        *word = word_in_range(d, s, values);
    return takes_cell(s, values.type, *word);
}

static bool fit_data(draft *d, const support *s, case_node *source, int64_t cells) {
    case_data *data = &source->data;
    bool is_kept = is_recipe_in_range(s, source, cells);
    own_data(d, data);
    if (!is_kept)
        *data = (case_data){DATA_CYCLE,
                            {SUBSTITUTE_WORDS, draft_new(d, SUBSTITUTE_WORDS, sizeof(float))},
                            .patch_count = data->patch_count,
                            .patches = data->patches};
    bool fits = true;
    for (size_t i = 0; fits && i < data->words.length; i++)
        fits = fit_word(d, s, source->values, (float *)&data->words.items[i], is_kept);
    for (size_t i = 0; fits && i < data->patch_count; i++)
        fits = fit_word(d, s, source->values, (float *)&data->patches[i].word, true);
    return fits;
}

bool keep_in_range(draft *d) {
    const profile *wanted = d->profile;
    bool has_range = wanted->least_value != 0 || wanted->most_value != 0;
    unsigned excluded = wanted->excluded_data & NO_SPECIAL_VALUES;
    if (!has_range && !excluded && (!wanted->supports || supports_every_word(wanted->supports)))
        return true;
    support range = wanted->supports ? *wanted->supports : support_start();
    range.excludes |= excluded;
    const support *s = &range;
    if (has_range) {
        range.least = fmaxf(range.least, wanted->least_value);
        range.most = fminf(range.most, wanted->most_value);
    }
    for (size_t id = 0; id < d->c->node_count; id++) {
        case_node *node = &d->c->nodes[id];
        if (has_free_data(d, node) && ls_is_float(node->values.type) &&
            !fit_data(d, s, node, cells_in(&d->shapes[id])))
            return false;
    }
    return true;
}
