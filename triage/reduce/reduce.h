/* Making a failing case small while it still fails in the same way. */
#pragma once

#include "oracle/case/instance.h"

typedef struct reduce_job {
    /* The ways in which a case's text fails, a bit each and the most basic lowest; 0 if it passes,
     * or fails for what must be another cause. */
    unsigned (*test)(void *context, const char *text, size_t length);
    void *context;

    /* The failure is about what the case expects, so that only dropping parts can keep it. */
    bool keeps_expectations;
    double max_memory;         /* The memory limit for computing the values of frozen nodes. */
    double deadline;           /* by seconds_now(); the best so far is returned then */
    const char *suspect;       /* a node to try alone first, where each test is slow; or NULL */
    const char *suspect_start; /* The suspect is tried with the nodes from this one on. */
    bool has_files;            /* As in case_decode_mapped. */
    bool trusts_fast;          /* As in values_to_freeze. */
    /* Plainer data may turn the failure into a lesser one, such as a rounding, unless `keeps_kind`.
     * If it does, `*is_lessened` is set, unless that is NULL. */
    bool keeps_kind;
    bool *is_lessened;
} reduce_job;

/* From now on, SIGINT and SIGTERM end a reduction as its deadline would. */
void reduce_until_interrupted(void);
bool reduce_was_interrupted(void);

bool reduce_has_time(const reduce_job *job);

/* The smallest text found, for the caller to free, or NULL if `c` no longer fails once it has been
 * written out again. Running out of memory ends the command. */
char *reduce(const test_case *c, const reduce_job *job);

/* The reference's values in a loaded case, as ls_ref_denote gives them. With `trusts_fast`, the
 * fast runtime computes those of a large case. */
ls_tensor **values_to_freeze(const instance *built, bool trusts_fast);

typedef struct case_size {
    size_t op_nodes;
    int64_t cells;         /* The cells of the largest tensor. */
    int64_t written_cells; /* The same, without the steps of composites. */
} case_size;

case_size size_of_case(const test_case *c);
