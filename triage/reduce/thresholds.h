/* The least extents at which a reduced case fails. */
#pragma once

#include "triage/reduce/reduce.h"

enum {
    MOST_THRESHOLDS = 4,
};

/* What the job's `test` returns here. 0 says that the case was not judged. */
enum {
    CASE_FAILS = 1,
    CASE_PASSES = 2,
};

typedef struct threshold {
    size_t node; /* The first node with the axis, which is a source if any source has it. */
    int axis;
    int64_t least;     /* The least extent that was seen to fail. */
    bool has_greater;  /* Some greater extent was seen to fail. */
    int64_t passes_at; /* A greater extent that passes, or 0. */
} threshold;

typedef struct threshold_list {
    size_t count;
    threshold items[MOST_THRESHOLDS];
} threshold_list;

/* Varies each long axis of a failing case, with the axes that are tied to it, while all the others
 * stay. */
threshold_list find_thresholds(const test_case *c, const reduce_job *job);
