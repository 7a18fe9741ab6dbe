/* Telling a backend that declines some cases from one that has stopped answering, as after the
 * loss of a device: it is given a case again that it took before. */
#pragma once

#include "oracle/check/verdict.h"

/* A zeroed struct has seen no case. */
typedef struct canaries {
    char *texts[LS_OP_TOTAL]; /* for each op, a case that the backend took whole */
    /* How often each op was declined since the backend last took it. */
    uint64_t declines[LS_OP_TOTAL];
} canaries;

/* Takes note of a case's verdict. Returns a case to run again, or NULL. It does so at every
 * `interval` declines of an op in a row. */
const char *canary_after(canaries *kept, const char *text, size_t length, const verdict *v,
                         uint64_t interval);

/* Whether the backend now declines a case that canary_after returned. */
static inline bool canary_has_died(const verdict *v) {
    return ops_any(v->declined_ops);
}

void canaries_free(canaries *kept);
