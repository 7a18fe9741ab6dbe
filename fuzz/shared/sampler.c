#include "fuzz/shared/sampler.h"

#include "oracle/check/gist.h"
#include "triage/options.h"
#include "triage/reduce/reduce.h"
#include "triage/traits.h"
#include "triage/triage.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

typedef enum novelty {
    NEW_KIND_OR_OP,
    NEW_PAIR,  /* This kind of failure is new at this op. */
    NEW_TRAIT, /* That kind and op never failed with, or without, some trait of this case. */
    SEEN_BEFORE,
    NOT_WANTED,
} novelty;

enum {
    NONE = 255,
    HASH_DIGITS = 16,
};

/* For each novelty, a sample is saved only while fewer than this many wait in the inbox. */
static const int most_waiting[NOT_WANTED] = {400, 300, 24, 2};

typedef struct survey {
    shared_state *shared;
    bool marks;
    novelty best;
} survey;

static uint32_t *counter(const survey *s, uint64_t kind, uint64_t op, uint64_t detail) {
    return &s->shared->samples[splitmix64(kind << 8 | op, detail) % SAMPLE_KEYS];
}

static void look(survey *s, novelty level, uint32_t *seen) {
    if (*seen == 0 && level < s->best)
        s->best = level;
    if (s->marks)
        *seen = 1;
}

/* Where the node at fault is not known, any op of the case may be to blame. */
static void look_at_ops(survey *s, const test_case *c, const verdict *v, uint64_t kind) {
    unsigned traits = traits_of(c);
    op_options options = written_options(c);
    uint64_t set_of_options = 0;
    for (size_t i = 0; i < options.count; i++)
        set_of_options = XXH3_64bits_withSeed(options.items[i].name, strlen(options.items[i].name),
                                              set_of_options);
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (v->node[0] && strcmp(node->name, v->node) != 0)
            continue;
        look(s, v->node[0] ? NEW_KIND_OR_OP : NEW_TRAIT, counter(s, NONE, node->op, 0));
        look(s, v->node[0] ? NEW_PAIR : NEW_TRAIT, counter(s, kind, node->op, 0));
        for (uint64_t t = 0; t < TRAIT_TOTAL; t++)
            look(s, NEW_TRAIT,
                 counter(s, kind, v->node[0] ? node->op : NONE, 2 + 2 * t + (traits >> t & 1)));
        if (options.count > 0)
            look(s, NEW_TRAIT, counter(s, kind, node->op, set_of_options));
    }
}

static const char *blamed_op(const test_case *c, const verdict *v) {
    for (size_t id = 0; c && id < c->node_count; id++)
        if (strcmp(c->nodes[id].name, v->node) == 0)
            return ls_ops[c->nodes[id].op].name;
    return "case";
}

/* Of equally urgent samples the smaller go first, since they are quicker to reduce. */
static uint64_t size_class(const test_case *c) {
    int64_t cells = c ? size_of_case(c).cells : 0;
    return cells > 0 ? 64 - (uint64_t)__builtin_clzll((uint64_t)cells) : 0;
}

/*
 * A failure is marked as seen only once its input is saved, so a full inbox loses nothing for good.
 */
void sample_failure(shared_state *shared, const char *text, size_t length, const test_case *c,
                    const verdict *v) {
    uint64_t kind = (uint64_t)v->outcome * MISMATCH_TOTAL + v->mismatch;
    if (exception_of(v))
        kind ^= XXH3_64bits(gist_of(exception_of(v)).text, strlen(gist_of(exception_of(v)).text));
    const char *op = blamed_op(c, v);
    char symptom[2 * NAME_BYTES] = SYMPTOM_SLOW;
    if (v->outcome != OUTCOME_LIMIT)
        snprintf(symptom, sizeof symptom, "%s-%s", op,
                 v->mismatch ? mismatch_table[v->mismatch].name : outcome_table[v->outcome].name);
    for (int each = 0; each < LS_OP_TOTAL; each++)
        shared->failures[each] += op == ls_ops[each].name;
    survey s = {shared, false, NOT_WANTED};
    uint32_t repeats = ++*counter(&s, kind, NONE - 1, XXH3_64bits(op, strlen(op)));
    if ((repeats & (repeats - 1)) == 0 || repeats % 4096 == 0)
        s.best = SEEN_BEFORE;

    for (int pass = 0; pass < 2; pass++) {
        look(&s, NEW_KIND_OR_OP, counter(&s, kind, NONE, 0));
        if (c)
            look_at_ops(&s, c, v, kind);
        if (s.marks || s.best == NOT_WANTED || shared->waiting >= most_waiting[s.best])
            return;
        path where = path_of("%s/%d-%0*" PRIx64 "-%s", shared->inbox.text, (int)s.best, HASH_DIGITS,
                             size_class(c) << 56 | XXH3_64bits(text, length) >> 8, symptom);
        s.marks = file_save(where.text, text, length, false);
        if (!s.marks)
            return;
        shared->waiting++;
    }
}

const char *sample_symptom(const char *name) {
    size_t start = strlen("0--") + HASH_DIGITS;
    return strlen(name) > start ? name + start : NULL;
}

bool sample_is_urgent(const char *name) {
    return name[0] <= '0' + NEW_PAIR;
}

bool sample_only_took_long(const char *name) {
    return strstr(name, SYMPTOM_SLOW);
}

bool sample_has_hung(const char *name) {
    return strstr(name, SYMPTOM_HANG);
}

void forget_symptoms(const char *inbox) {
    listing list = folder_list(inbox);
    for (int i = 0; i < list.count; i++) {
        const char *name = list.entries[i]->d_name;
        const char *symptom = sample_symptom(name);
        if (symptom)
            rename(path_of("%s/%s", inbox, name).text,
                   path_of("%s/%.*s", inbox, (int)(symptom - name) - 1, name).text);
    }
    listing_free(&list);
}

int count_samples(const char *inbox) {
    listing list = folder_list(inbox);
    int count = 0;
    for (int i = 0; i < list.count; i++)
        count += !sample_only_took_long(list.entries[i]->d_name);
    listing_free(&list);
    return count;
}
