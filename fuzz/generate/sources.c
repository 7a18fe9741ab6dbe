#include "fuzz/generate/sources.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/words.h"

#include <math.h>

/* A listed word is slow to write and read, so most cells come from seeds. */
enum {
    USUAL_WORDS = 7,
    MOST_WORDS = 24,
    MOST_PATCHES = 6,
    MOST_SPELLED = 1 << 16,
};

float random_word(draft *d) {
    float *recent = &RANDOM_ITEM(d->dice, d->recent);
    if (chance(d->dice, 20))
        return related_word(d->dice, *recent);
    *recent = chance(d->dice, d->profile->special_percent) ? special_word(d->dice)
                                                           : ordinary_word(d->dice);
    return *recent;
}

static word_list random_words(draft *d, size_t length) {
    float *words = draft_new(d, length, sizeof *words);
    for (size_t i = 0; i < length; i++)
        words[i] = random_word(d);
    return (word_list){length, words};
}

static int64_t random_cell(dice *d, int64_t cells) {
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

void patch_data(draft *d, case_data *data, int64_t cells) {
    if (cells == 0)
        return;
    size_t dropped = data->patch_count >= MOST_PATCHES;
    size_t kept = data->patch_count - dropped;
    patch *patches = draft_new(d, kept + 1, sizeof *patches);
    for (size_t i = 0; i < kept; i++)
        patches[i] = data->patches[dropped + i];
    patches[kept].index = random_cell(d->dice, cells);
    patches[kept].word = chance(d->dice, 70) ? special_word(d->dice) : random_word(d);
    data->patches = patches;
    data->patch_count = kept + 1;
}

/*
 * Draws terms that are hard to sum: a few at one scale, some with their negations, which leave a
 * tie or nearly one; and others so much smaller that they affect only an exact sum.
 */
static case_data cancelling_data(draft *d) {
    static const int drops[] = {0, 0, 1, 23, 24, 24, 25, 48, 53, 54, 80};
    size_t length = 2 + random_index(d->dice, USUAL_WORDS);
    float *words = draft_new(d, length, sizeof *words);
    int scale = (int)random_between(d->dice, -30, chance(d->dice, 70) ? 30 : 127);
    for (size_t i = 0; i < length; i++) {
        float fraction =
            chance(d->dice, 60) ? 1 : 1 + (float)(random_bits(d->dice) >> 41) * 0x1p-23F;
        words[i] =
            ldexpf(chance(d->dice, 30) ? -fraction : fraction, scale - RANDOM_ITEM(d->dice, drops));
        if (i > 0 && chance(d->dice, 25))
            words[i] = -words[random_index(d->dice, i)];
    }
    return (case_data){DATA_CYCLE, .words = {length, words}};
}

/*
 * Draws data whose sums are exact: small nonzero integers, so that any term which is dropped or
 * doubled shows; or zeros with one other word, which shows where that word is read from.
 */
static case_data exact_data(draft *d, int64_t cells) {
    static const size_t lengths[] = {1, 3, 5, 7, 11, 13};
    bool is_one_hot = cells > 0 && chance(d->dice, 20);
    size_t length = is_one_hot ? 1 : RANDOM_ITEM(d->dice, lengths);
    float *words = draft_new(d, length, sizeof *words);
    for (size_t i = 0; !is_one_hot && i < length; i++)
        words[i] = (float)(random_between(d->dice, 1, 7) * (chance(d->dice, 35) ? -1 : 1));
    case_data data = {DATA_CYCLE, .words = {length, words}};
    if (is_one_hot) {
        patch *hot = draft_new(d, 1, sizeof *hot);
        *hot =
            (patch){random_cell(d->dice, cells), chance(d->dice, 60) ? 1 : ordinary_word(d->dice)};
        data.patches = hot;
        data.patch_count = 1;
    }
    return data;
}

case_data random_data(draft *d, int64_t cells) {
    if (d->is_exact)
        return exact_data(d, cells);
    int special = d->profile->special_percent;
    case_data data = {.kind = DATA_UNIFORM};
    if (cells <= 4 && chance(d->dice, 75)) {
        data = (case_data){DATA_LISTED, .words = random_words(d, (size_t)cells)};
    } else if (chance(d->dice, d->profile->cancelling_percent)) {
        data = cancelling_data(d);
    } else if (chance(d->dice, 6)) {
        data = (case_data){DATA_CYCLE, .words = class_words()};
    } else if (chance(d->dice, 10 + special / 2)) {
        size_t most = chance(d->dice, special / 2) ? MOST_WORDS : USUAL_WORDS;
        data = (case_data){DATA_CYCLE, .words = random_words(d, 1 + random_index(d->dice, most))};
    } else if (chance(d->dice, 15)) {
        data.kind = DATA_IOTA;
    } else {
        data.kind = chance(d->dice, special) ? DATA_BITS : DATA_UNIFORM;
        // Small seeds repeat, which gives two tensors the same cells.
        data.seed = random_bits(d->dice) >> (chance(d->dice, 15) ? 63 : random_index(d->dice, 48));
    }
    while (data.kind != DATA_LISTED && chance(d->dice, 20 + special / 2))
        patch_data(d, &data, cells);
    return data;
}

case_data identity_data(draft *d) {
    float *word = draft_new(d, 1, sizeof *word);
    *word = identity_word(d->dice);
    return (case_data){DATA_CYCLE, .words = {1, word}};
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

int64_t add_source(draft *d, const ls_shape *shape, bool is_const, case_data data) {
    case_node node = {.op = is_const ? LS_OP_CONST : LS_OP_PARAM,
                      .attrs.of[LS_KEY_SHAPE].list = draft_extents(d, shape),
                      .data = data};
    if (d->c->node_count == 0)
        node.op = LS_OP_INPUT;
    return draft_add(d, &node);
}

int64_t add_random_source(draft *d, const ls_shape *shape) {
    if (ls_shape_check_limits(shape, NULL) != LS_OK)
        return -1;
    bool is_const = d->c->node_count > 0 && chance(d->dice, 35);
    // An adapter may spell out a const in its source code, which would outlast the timeout.
    if (d->profile->supports && d->profile->supports->is_remote && cells_in(shape) > MOST_SPELLED)
        is_const = false;
    return add_source(d, shape, is_const,
                      chance(d->dice, is_const ? 40 : 4) ? identity_data(d)
                                                         : random_data(d, cells_in(shape)));
}
