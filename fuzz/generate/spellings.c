#include "fuzz/generate/spellings.h"

#include "oracle/case/spelling.h"

enum {
    PLAIN_PERCENT = 30, /* The share of the cases whose nodes get no new spelling. */
    NODE_PERCENT = 50,
    ALIKE_PERCENT = 20, /* The share of the cases in which one spelling comes wherever it can. */
    DYNAMIC_PERCENT = 20,
    OPSET_PERCENT = 35,
};

static uint64_t spellings_for(const draft *d, size_t id) {
    const support *s = d->profile->supports;
    uint64_t words = s ? s->spellings[d->c->nodes[id].op] : 0;
    return d->shapes[id].rank > 0 ? words & ~(SPELLED(FLOAT) | SPELLED(INT) | SPELLED(TENSOR))
                                  : words;
}

static spelling random_spelling(dice *d, uint64_t words) {
    for (size_t skipped = words ? random_index(d, (size_t)__builtin_popcountll(words)) : 0;
         skipped > 0; skipped--)
        words &= words - 1;
    return words ? (spelling)__builtin_ctzll(words) : SPELLED_PLAIN;
}

static void draw_key(draft *d, setting key, int percent) {
    const support *s = d->profile->supports;
    const setting_info *info = &setting_table[key];
    d->c->settings[key] = info->unset;
    if (s && s->settings >> key & 1 && chance(d->dice, percent))
        d->c->settings[key] =
            random_between(d->dice, info->least + (info->least == info->unset), info->most);
}

void draw_spellings(draft *d) {
    draw_key(d, SETTING_DYNAMIC, DYNAMIC_PERCENT);
    draw_key(d, SETTING_OPSET, OPSET_PERCENT);
    uint64_t all = 0;
    for (size_t id = 0; id < d->c->node_count; id++)
        all |= spellings_for(d, id);
    bool draws = all && !chance(d->dice, PLAIN_PERCENT);
    spelling common = random_spelling(d->dice, draws && chance(d->dice, ALIKE_PERCENT) ? all : 0);
    for (size_t id = 0; id < d->c->node_count; id++) {
        uint64_t words = spellings_for(d, id);
        unsigned *own = &d->c->nodes[id].spelling;
        if (words >> *own & 1)
            continue;
        *own = words >> common & 1 ? common : SPELLED_PLAIN;
        if (draws && *own == SPELLED_PLAIN && chance(d->dice, NODE_PERCENT))
            *own = random_spelling(d->dice, words);
    }
}
