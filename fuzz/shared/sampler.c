#include "fuzz/shared/sampler.h"

#include "fuzz/shared/slots.h"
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
    NEW_PAIR, /* This kind of failure is new at this op, with this producer or on such plain data.
               */
    NEW_BUT_SPENT, /* One of those two, under a condition that has enough findings. */
    NEW_TRAIT,     /* That kind and op never failed with, or without, some trait of this case. */
    SEEN_BEFORE,
    NOT_WANTED,
} novelty;

enum {
    NONE = 255,
    HASH_DIGITS = 16,
    /* Only a backend whose messages never repeat has this many kinds. It must not fill the disk. */
    MOST_KINDS_WAITING = 5000,
};

/* For each novelty, a sample is saved only while fewer than this many wait in the inbox. */
static const int most_waiting[NOT_WANTED] = {MOST_KINDS_WAITING, MOST_KINDS_WAITING,
                                             MOST_KINDS_WAITING, 24, 2};

typedef struct survey {
    shared_state *shared;
    const test_case *c; /* may be NULL */
    uint64_t kind;
    int64_t node, producer; /* The node at fault and a parent that it takes too, or -1. */
    condition needed;
    bool raises, marks;
    novelty best;
} survey;

static uint64_t key_of(uint64_t kind, uint64_t op, uint64_t detail) {
    return splitmix64(kind << 8 | op, detail);
}

static uint32_t *counter(const survey *s, uint64_t op, uint64_t detail) {
    return &s->shared->samples[key_of(s->kind, op, detail) % SAMPLE_KEYS];
}

static void look(survey *s, novelty level, uint32_t *seen) {
    if (*seen == 0 && level < s->best)
        s->best = level;
    if (s->marks)
        *seen = 1;
}

/* A kind has a slot to itself, so that it is never taken for another. What has failed under one
 * condition is no news under a rarer one. */
static void look_at_kind(survey *s, novelty level, uint64_t key) {
    for (condition each = s->needed; each < (s->marks ? CONDITIONS : s->needed + 1); each++) {
        size_t slot = claim_slot(s->shared->kind_keys, FAILURE_KINDS, splitmix64(key, each));
        look(s, level, slot < FAILURE_KINDS ? &s->shared->kinds[slot] : &(uint32_t){0});
    }
}

/* Where the node at fault is not known, any op of the case may be to blame. */
static void look_at_ops(survey *s) {
    const test_case *c = s->c;
    unsigned traits = traits_of(c);
    op_options options = written_options(c);
    uint64_t set_of_options = 0;
    for (size_t i = 0; i < options.count; i++)
        set_of_options = XXH3_64bits_withSeed(options.items[i].name, strlen(options.items[i].name),
                                              set_of_options);
    bool is_located = s->node >= 0;
    for (int64_t id = 0; id < (int64_t)c->node_count; id++) {
        ls_op op = c->nodes[id].op;
        if (is_located && id != s->node)
            continue;
        look_at_kind(s, is_located ? NEW_KIND_OR_OP : NEW_TRAIT, key_of(NONE, op, is_located));
        look_at_kind(s, is_located ? NEW_PAIR : NEW_TRAIT, key_of(s->kind, op, is_located));
        if (s->producer >= 0)
            look_at_kind(s, NEW_PAIR, key_of(s->kind, op, 2 + c->nodes[s->producer].op));
        for (uint64_t t = 0; t < TRAIT_TOTAL; t++)
            look(s, NEW_TRAIT, counter(s, is_located ? op : NONE, 2 + 2 * t + (traits >> t & 1)));
        if (options.count > 0)
            look(s, NEW_TRAIT, counter(s, op, set_of_options));
    }
}

static void look_at_failure(survey *s) {
    look_at_kind(s, NEW_KIND_OR_OP, key_of(s->kind, NONE, !s->c));
    if (s->c)
        look_at_ops(s);
}

static int64_t named_node(const test_case *c, const char *name) {
    for (size_t id = 0; c && id < c->node_count; id++)
        if (strcmp(c->nodes[id].name, name) == 0)
            return (int64_t)id;
    return -1;
}

/* Whether a list of names with spaces between has this one. */
static bool lists(const char *names, const char *name) {
    return strstr(path_of(" %s ", names).text, path_of(" %s ", name).text);
}

/* A crash names no node, but in a case of one op or of a pair it can only be the last. */
static void find_trigger(survey *s, const verdict *v) {
    const test_case *c = s->c;
    size_t ops = 0;
    int64_t last = -1;
    for (size_t id = 0; id < c->node_count; id++)
        if (!ls_op_is_source(c->nodes[id].op) && ++ops > 0)
            last = (int64_t)id;
    bool is_crash_of_pair = v->outcome == OUTCOME_CRASH && ops <= 2;
    s->node = is_crash_of_pair ? last : named_node(c, v->node);
    ls_list parents = s->node >= 0 ? c->nodes[s->node].parents : (ls_list){0};
    for (size_t i = 0; i < parents.length; i++) {
        const case_node *parent =
            (uint64_t)parents.items[i] < (uint64_t)s->node ? &c->nodes[parents.items[i]] : NULL;
        if (parent && !ls_op_is_source(parent->op) &&
            (is_crash_of_pair || lists(v->together, parent->name)))
            s->producer = parents.items[i];
    }
    s->needed = condition_of(c, s->node);
    // Such a word may be computed from ordinary data.
    bool shows_special = v->mismatch == MISMATCH_NAN_LOST || v->mismatch == MISMATCH_FLUSHED ||
                         v->mismatch == MISMATCH_NAN_PAYLOAD;
    if (s->needed == CONDITION_ORDINARY && shows_special)
        s->needed = CONDITION_SPECIAL;
}

static uint64_t kind_of(const verdict *v) {
    uint64_t kind = (uint64_t)v->outcome * MISMATCH_TOTAL + v->mismatch;
    const char *words = v->outcome == OUTCOME_CRASH ? v->message : exception_of(v);
    if (!words || !words[0])
        return kind;
    gist essence = gist_of(words);
    return kind ^ XXH3_64bits(essence.text, strlen(essence.text));
}

/* Of equally urgent samples, exceptions go last, since they do the least harm. Otherwise those on
 * plainer data go first, and then the smaller, which are quicker to reduce. */
static uint64_t sorting_key(const survey *s, const char *text, size_t length) {
    // A sample that comes without its case may be a whole pack, so it counts as the largest.
    int64_t cells = s->c ? size_of_case(s->c).cells : INT64_MAX;
    uint64_t size = cells > 0 ? 64 - (uint64_t)__builtin_clzll((uint64_t)cells) : 0;
    return (uint64_t)s->raises << 63 | (uint64_t)s->needed << 61 | size << 55 |
           XXH3_64bits(text, length) >> 9;
}

/* Repeats are sampled ever more rarely. Under a spent condition nothing but a new kind is. */
static void judge_novelty(survey *s, const char *op) {
    uint32_t repeats = ++*counter(s, NONE - 1, XXH3_64bits(op, strlen(op)));
    s->best = (repeats & (repeats - 1)) == 0 || repeats % 4096 == 0 ? SEEN_BEFORE : NOT_WANTED;
    look_at_failure(s);
    if (is_spent(&s->shared->triggers, s->needed))
        s->best = s->best <= NEW_PAIR ? NEW_BUT_SPENT : NOT_WANTED;
}

/*
 * A failure is marked as seen only once its input is saved, so a full inbox loses nothing for good.
 */
static sample_fate save(survey *s, const char *text, size_t length, const char *symptom) {
    static const sample_fate if_not_saved[] = {SAMPLE_LOST,     SAMPLE_LOST,
                                               SAMPLE_LOST,     SAMPLE_CROWDED_OUT,
                                               SAMPLE_REPEATED, SAMPLE_REPEATED};
    if (s->best == NOT_WANTED || s->shared->waiting >= most_waiting[s->best])
        return if_not_saved[s->best];
    path where = path_of("%s/%d-%0*" PRIx64 "-%s", s->shared->inbox.text, (int)s->best, HASH_DIGITS,
                         sorting_key(s, text, length), symptom);
    if (!file_save(where.text, text, length, false))
        return if_not_saved[s->best];
    s->shared->waiting++;
    s->marks = true;
    look_at_failure(s);
    return SAMPLE_SAVED;
}

void sample_failure(shared_state *shared, const char *text, size_t length, const test_case *c,
                    const verdict *v) {
    survey s = {shared, c, kind_of(v), -1, -1, .raises = exception_of(v) != NULL};
    if (c)
        find_trigger(&s, v);
    if (s.node >= 0 && shared->info.is_foreign)
        count_failure(&shared->triggers, c, s.node, s.producer, s.needed);
    int64_t blamed = named_node(c, v->node);
    const char *op = blamed >= 0 ? ls_ops[c->nodes[blamed].op].name : "case";
    char symptom[2 * NAME_BYTES] = SYMPTOM_SLOW;
    if (v->outcome != OUTCOME_LIMIT)
        snprintf(symptom, sizeof symptom, "%s-%s", op,
                 v->mismatch ? mismatch_table[v->mismatch].name : outcome_table[v->outcome].name);
    judge_novelty(&s, op);
    shared->fates[save(&s, text, length, symptom)]++;
}

const char *sample_symptom(const char *name) {
    size_t start = strlen("0--") + HASH_DIGITS;
    return strlen(name) > start ? name + start : NULL;
}

bool sample_is_urgent(const char *name) {
    return name[0] <= '0' + NEW_PAIR;
}

bool sample_is_new(const char *name) {
    return name[0] <= '0' + NEW_BUT_SPENT;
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
