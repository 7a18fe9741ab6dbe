#include "fuzz/generate/range.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/sources.h"

#include <float.h>
#include <math.h>

enum {
    TRIES = 6,
    SUBSTITUTE_WORDS = 23, /* a prime, so that a cycle of them visits every vector lane */
};

/*
 * Draws a word in the range, and often one of its ends, where a kernel is most likely to be wrong.
 */
static float word_in_range(draft *d, const support *s) {
    double least = fmaxf(s->least, -FLT_MAX);
    double most = fminf(s->most, FLT_MAX);
    for (int try = 0; try < TRIES; try++) {
        double share = chance(d->dice, 25) ? chance(d->dice, 50)
                                           : (double)(random_bits(d->dice) >> 11) * 0x1p-53;
        float word = chance(d->dice, 60) ? random_word(d) : (float)(least + share * (most - least));
        if (supports_word(s, word))
            return word;
    }
    return (float)most;
}

static void fit_data(draft *d, const support *s, case_data *data, int64_t cells) {
    bool is_kept = data->kind == DATA_LISTED || data->kind == DATA_CYCLE ||
                   (data->kind == DATA_UNIFORM && s->least <= -1 && s->most >= 1) ||
                   (data->kind == DATA_IOTA && s->least <= 0 && s->most >= (float)cells);
    size_t length = is_kept ? data->words.length : SUBSTITUTE_WORDS;
    float *words = draft_new(d, length, sizeof *words);
    for (size_t i = 0; i < length; i++)
        words[i] = is_kept && supports_word(s, data->words.items[i]) ? data->words.items[i]
                                                                     : word_in_range(d, s);
    patch *patches = draft_new(d, data->patch_count, sizeof *patches);
    for (size_t i = 0; i < data->patch_count; i++) {
        patches[i] = data->patches[i];
        if (!supports_word(s, patches[i].word))
            patches[i].word = word_in_range(d, s);
    }
    *data = (case_data){is_kept ? data->kind : DATA_CYCLE,
                        {length, words},
                        is_kept ? data->seed : 0,
                        data->patch_count,
                        patches};
}

void keep_in_range(draft *d) {
    const profile *wanted = d->profile;
    bool has_range = wanted->least_value != 0 || wanted->most_value != 0;
    if (!has_range && (!wanted->supports || supports_every_word(wanted->supports)))
        return;
    support range = wanted->supports ? *wanted->supports : support_start();
    const support *s = &range;
    if (has_range) {
        range.least = fmaxf(range.least, wanted->least_value);
        range.most = fminf(range.most, wanted->most_value);
    }
    for (size_t id = 0; id < d->c->node_count; id++) {
        case_node *node = &d->c->nodes[id];
        if (ls_op_is_bound(node->op) || (node->op == LS_OP_CONST && !d->profile->template_text))
            fit_data(d, s, &node->data, cells_in(&d->shapes[id]));
    }
}
