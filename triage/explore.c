#include "triage/explore.h"

#include "oracle/case/read.h"
#include "oracle/check/record.h"
#include "oracle/support/files.h"
#include "triage/evidence.h"
#include "triage/options.h"
#include "triage/reduce/neighbours.h"
#include "triage/traits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    EXPLORE_SECONDS = 15,
    MOST_FINGERPRINTS = 12,
};

/* What a signature is made of, with each rank and size implying the lower ones. */
typedef struct outline {
    op_set ops;
    unsigned traits;
    op_options options;
} outline;

typedef struct explorer {
    const witness *origin;
    const signature *cause;
    outline outline;
    double deadline;
    json_t *evidence;
    json_t *tried; /* Its keys are the hashes of the detours' texts. */
    ordinary_failure *ordinary;
} explorer;

static outline outline_of(const test_case *c) {
    unsigned traits = traits_of(c);
    traits |= (traits >> TRAIT_RANK_6 & 1) << TRAIT_RANK_4 | (traits >> TRAIT_LARGE & 1)
                                                                 << TRAIT_LONG;
    traits |= (traits >> TRAIT_RANK_4 & 1) << TRAIT_RANK_3;
    return (outline){case_ops(c), traits, options_of(c)};
}

static bool has_option(const op_options *options, const char *name) {
    for (size_t i = 0; i < options->count; i++)
        if (strcmp(options->items[i].name, name) == 0)
            return true;
    return false;
}

static bool is_plainer(const outline *a, const outline *b) {
    for (size_t i = 0; i < a->options.count; i++)
        if (!has_option(&b->options, a->options.items[i].name))
            return false;
    return !ops_any(ops_without(a->ops, b->ops)) && !(a->traits & ~b->traits) &&
           (ops_any(ops_without(b->ops, a->ops)) || a->traits != b->traits ||
            a->options.count < b->options.count);
}

/* Most detours end no plainer than they began, or where another has ended. */
static bool is_useful_detour(explorer *e, const char *text) {
    path key = path_of("%" PRIx64, XXH3_64bits(text, strlen(text)));
    if (json_object_get(e->tried, key.text))
        return false;
    json_object_set_new(e->tried, key.text, json_true());
    case_error error;
    test_case *c = case_read(text, strlen(text), &error);
    outline reached = c ? outline_of(c) : e->outline;
    case_free(c);
    return is_plainer(&reached, &e->outline);
}

static bool can_tell_anything(explorer *e, neighbour_kind kind, const char *text) {
    const verdict *v = &e->origin->seen.verdict;
    if (kind == NEIGHBOUR_BY_DETOUR)
        return is_useful_detour(e, text);
    if (kind == NEIGHBOUR_DATA || kind == NEIGHBOUR_SPECIAL)
        return v->table.kinds != 0;
    return kind != NEIGHBOUR_MIRRORED || exception_of(v);
}

/* Whether a neighbour's failure is evidence of the origin's cause, and not merely another bug's. */
static bool shares_cause(const witness *origin, const witness *near, neighbour_kind kind) {
    const verdict *old = &origin->seen.verdict;
    const verdict *v = &near->seen.verdict;
    bool is_alike = witness_sees_alike(origin, &near->seen) && v->mismatch == old->mismatch;
    bool both_in_cells = old->table.kinds && v->table.kinds && v->is_of_rival == old->is_of_rival;
    bool has_same_result = both_in_cells && v->table.got_hash == old->table.got_hash;
    bool has_same_cells =
        both_in_cells && memcmp(v->table.map, old->table.map, sizeof v->table.map) == 0;
    switch (kind) {
    case NEIGHBOUR_DATA:
        return both_in_cells;
    case NEIGHBOUR_SPECIAL:
        return has_same_result;
    case NEIGHBOUR_ORDINARY:
        return is_alike || has_same_result;
    case NEIGHBOUR_TYPE:
        return is_alike || has_same_cells;
    case NEIGHBOUR_SIBLING:
        return old->table.kinds ? has_same_cells : is_alike;
    case NEIGHBOUR_UPSTREAM:
        // A wrong operand may make the last op fail in any way, but a crash is a bug of its own.
        return is_alike || (old->outcome == OUTCOME_DIVERGENCE && v->outcome == OUTCOME_DIVERGENCE);
    case NEIGHBOUR_MIRRORED:
        return exception_of(v) != NULL;
    case NEIGHBOUR_FOLDED:
    case NEIGHBOUR_BY_DETOUR:
        break;
    }
    return is_alike;
}

/* Returns false if the evidence has that signature already. */
static bool add_evidence(const explorer *e, const witness *w, const signature *cause) {
    size_t index;
    json_t *print;
    json_array_foreach(e->evidence, index, print) {
        if (signature_matches(print, cause->text))
            return false;
    }
    json_array_append_new(e->evidence, fingerprint_of(w, cause, NULL));
    return true;
}

static void visit(void *context, neighbour_kind kind, const char *text) {
    explorer *e = context;
    witness near = *e->origin;
    if (json_array_size(e->evidence) >= MOST_FINGERPRINTS || !can_tell_anything(e, kind, text) ||
        !witness_glance(&near, text) || near.seen.verdict.outcome == OUTCOME_HANG)
        return;
    signature seen = signature_of(&near, text);
    bool is_evidence = shares_cause(e->origin, &near, kind) && add_evidence(e, &near, &seen);
    bool is_wanted = e->ordinary && !e->ordinary->reduced && !is_on_ordinary_data(e->cause);
    if (!is_evidence && !(is_wanted && kind == NEIGHBOUR_ORDINARY && is_on_ordinary_data(&seen)))
        return;
    char *reduced = witness_reduce(&near, text, strlen(text), e->deadline - seconds_now());
    signature plainest = signature_of(&near, reduced);
    if (is_evidence && !near.is_unfinished)
        add_evidence(e, &near, &plainest);
    if (is_wanted && is_on_ordinary_data(&plainest))
        *e->ordinary = (ordinary_failure){reduced, near};
    else
        free(reduced);
}

void explore(const witness *w, const char *reduced, const signature *cause, json_t *evidence,
             ordinary_failure *ordinary) {
    test_case *c = w->tries == 1 && !w->is_unfinished ? witness_variable_case(w, reduced) : NULL;
    if (!c)
        return;
    double seconds = (w->order.info->supports.is_slow ? 4 : 1) * EXPLORE_SECONDS;
    explorer e = {
        w,       cause, outline_of(c), seconds_now() + seconds, evidence, required(json_object()),
        ordinary};
    reduce_job job = {.context = &e, .max_memory = w->order.max_memory, .deadline = e.deadline};
    visit_neighbours(c, &job, visit);
    json_decref(e.tried);
    case_free(c);
}
