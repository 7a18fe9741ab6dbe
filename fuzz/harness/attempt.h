/* Running the candidate on one example, and judging what it gives. */
#pragma once

#include "fuzz/harness/harness.h"
#include "oracle/check/verdict.h"

#include <math.h>

typedef enum attempt_outcome {
    ATTEMPT_NOT_RUN, /* The graph refuses the example, or says nothing about it. */
    ATTEMPT_AGREES,
    ATTEMPT_FAILS,
    ATTEMPT_UNJUDGED,
    ATTEMPT_DECLINED,
    ATTEMPT_REFERENCE_FAILS, /* The candidate fails, and so does the reference when it is run. */
    ATTEMPT_OUTCOMES,
} attempt_outcome;

typedef struct attempt {
    attempt_outcome outcome;
    fault fault; /* Its kind is empty unless the failure is a fault, and not wrong cells. */
    verdict v;   /* The wrong cells, the resolution, or why nothing was judged. */
    size_t wrong_output;
    double excess;           /* The worst error there, as a multiple of what is allowed. */
    bool is_only_close;      /* It agrees by the screen alone. */
    bool is_unwritten;       /* A wrong cell holds whatever new memory does. If explained. */
    bool needs_earlier_call; /* The reducer sets this, if it finds stale state. */
    double call_seconds;     /* The candidate's time. */
} attempt;

/* A larger example is always screened, if any may be. Fixed extents raise this, since they leave no
 * small examples to judge in full. */
static inline double most_work_in_full(const harness *h) {
    return fmin(fmax(0x1p20, 2 * h->opening_work), 0x1p25);
}

typedef enum care {
    /* Results that are close to the reference's agree, and any others are held to the spread. */
    CARE_SCREENED,
    CARE_FULL,
    CARE_EXPLAINED, /* A failure is also looked into for its report. */
} care;

attempt_outcome try_example(harness *h, const example *e, care taken, attempt *made);

static inline bool fail_alike(const attempt *a, const attempt *b) {
    return a->outcome == ATTEMPT_FAILS && b->outcome == ATTEMPT_FAILS &&
           strcmp(a->fault.kind, b->fault.kind) == 0;
}
