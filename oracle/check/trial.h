/* A case on one backend, a call at a time. Each function that returns bool says in the verdict why
 * it is false, and leaves the verdict alone otherwise. */
#pragma once

#include "oracle/backends/call.h"
#include "oracle/check/progress.h"
#include "oracle/check/terms.h"
#include "oracle/contract/derive.h"

typedef struct trial trial;

typedef struct check_options {
    const backend *backend;
    double max_memory;  /* bytes */
    progress *progress; /* may be NULL */

    /* If not NULL, is shown a well-formed case once its run 0 has agreed. */
    void (*observe)(const trial *t);

    const check_terms *terms; /* NULL for strict */
    bool seeks_excuses; /* for a divergence, which takes several times as long as finding it */
    bool skips_locating;
    const backend *rival; /* that `terms` names, or NULL */
} check_options;

struct trial {
    const check_options *options;
    const backend *backend;
    progress *progress;        /* may be NULL */
    const contract *liberties; /* NULL if there are none */
    instance built;
    int64_t only_op; /* the id of the op node if there is exactly one, else -1 */
    void *program;
    int64_t run;
    ls_tensor **values; /* the reference's, for `run` */
    derivation allowed; /* for `run`, under a contract */
    call_log log;
    double longest_call; /* of the backend, in seconds */
    double spare_memory; /* bytes of --max-memory that the check itself does not need */
};

/* Close it either way. */
bool trial_open(trial *t, const test_case *c, const check_options *options, verdict *v);
void trial_close(trial *t);

/* The rest are for a well-formed case. */

/* Gives the sources their cells for a run. */
bool trial_load(trial *t, int64_t run, verdict *v);

/* The same, and has the reference evaluate that run. */
bool trial_denote(trial *t, int64_t run, verdict *v);

bool trial_has_route(const trial *t, route way);

/* Calls the backend, and checks all but the cells that it gives. Close `made` either way. */
bool trial_call(trial *t, probe how, call *made, verdict *v);

/* Calls the backend, and checks everything against the reference's values. */
bool trial_compare(trial *t, probe how, verdict *v);

/* The first way to call a variant. */
static inline probe trial_probe(const trial *t, int variant) {
    return (probe){variant, ROUTE_GRAPH, .side = t->backend->is_fenced ? FENCE_AFTER : FENCE_NONE};
}

/* Who a probe calls. */
actor trial_actor(const trial *t, probe how);
