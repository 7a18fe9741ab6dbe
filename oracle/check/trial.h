/* A case on one backend, a call at a time. Each function that returns bool says in the verdict why
 * it is false, and leaves the verdict alone otherwise. */
#pragma once

#include "oracle/backends/call.h"
#include "oracle/check/nodes.h"
#include "oracle/check/progress.h"
#include "oracle/check/terms.h"
#include "oracle/contract/derive.h"

typedef struct trial trial;
typedef struct reproducer_job reproducer_job;

typedef struct check_options {
    const backend *backend;
    double max_memory;  /* bytes */
    progress *progress; /* may be NULL */

    /* An optional callback, which sees a well-formed case once its run 0 has agreed. */
    void (*observe)(const trial *t);

    const check_terms *terms; /* NULL for strict */
    /* Seek the liberties that would excuse a divergence. That takes several times as long as
     * finding it. */
    bool seeks_excuses;
    bool skips_locating;
    const backend *rival; /* The --against backend that `terms` names, or NULL. */
    escalation escalates;
    /* Unless this is NULL, every faulty node is sought and not only the first. */
    node_table *nodes;
    /* Unless this is NULL, the first part of a model that fails is written as a reproducer. */
    reproducer_job *reproducer;
    /* Many more cases will follow, so the fast runtime computes the values of even a small one. */
    bool is_one_of_many;
    bool may_reuse; /* As in backend_request. */
} check_options;

struct trial {
    const check_options *options;
    const backend *backend;
    progress *progress;        /* may be NULL */
    const contract *liberties; /* NULL if there are none */
    const test_case *written;
    test_case *expanded; /* The case with composites spelled out for this backend, or NULL. */
    instance built;      /* Built from the expanded case, if there is one. */
    int64_t only_op;     /* the id of the op node if there is exactly one, else -1 */
    void *program;
    int64_t run;
    ls_tensor **values;      /* The reference's values in `run`. */
    ls_error refusal;        /* Why there are none, if an index is out of range in `run`. */
    derivation allowed;      /* The allowed words in `run`, under a contract. */
    bool is_part;            /* The case was cut from another. */
    bool is_estimated;       /* The spread has narrowed the outputs' allowed words. */
    bool holds_only_outputs; /* The other nodes have no values and no allowed words. */
    /* The worst error since the spread narrowed them, as a share of what is allowed. */
    double share;
    call_log log;
    double longest_call; /* The backend's longest call, in seconds. */
    double spare_memory; /* bytes of --max-memory that the check itself does not need */
};

/* Close the trial even if this fails. */
bool trial_open(trial *t, const test_case *c, const check_options *options, verdict *v);
void trial_close(trial *t);

/* The functions below need a well-formed case. */

/* Gives the sources their cells for a run. */
bool trial_load(trial *t, int64_t run, verdict *v);

/* Calls trial_load, and gives each node the reference's value. In a large case the fast runtime
 * computes it, and the reference a sample. */
bool trial_evaluate(trial *t, int64_t run, verdict *v);

/* Finds the words that the contract allows in the run that was evaluated. */
bool trial_derive(trial *t, verdict *v);

static inline bool trial_denote(trial *t, int64_t run, verdict *v) {
    return trial_evaluate(t, run, v) && trial_derive(t, v);
}

/* Sets the verdict for a failure of a function in sampled.h. Returns false. */
bool fail_as_sampled(const ls_error *error, verdict *v);

static inline bool has_usual_fpmode(const trial *t) {
    return t->built.c->settings[SETTING_FPMODE] == setting_table[SETTING_FPMODE].unset;
}

bool trial_has_route(const trial *t, route way);

/* Calls the backend, and checks all but the cells that it gives. Close `made` either way. */
bool trial_call(trial *t, call_mode how, call *made, verdict *v);

/* Checks the cells that a call gave a node against the reference's values. */
bool trial_check_cells(trial *t, call_mode how, int64_t node, const ls_tensor *got, verdict *v);

/* Calls the backend, and checks everything against the reference's values. */
bool trial_compare(trial *t, call_mode how, verdict *v);

/* The call mode in which a variant is tried first. */
static inline call_mode first_call_mode(const trial *t, int variant) {
    return (call_mode){variant, ROUTE_GRAPH,
                       .side = t->backend->is_fenced ? FENCE_AFTER : FENCE_NONE};
}

/* Describes the backend and the variant that a call mode runs. */
actor trial_actor(const trial *t, call_mode how);
