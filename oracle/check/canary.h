/* Telling a backend that declines some cases from one that has stopped answering, as after the
 * loss of a device: it is given a case again that it took before. */
#pragma once

#include "oracle/check/verdict.h"

/* Zeroed, it has seen no case. */
typedef struct canaries {
    char *texts[LS_OP_TOTAL];       /* for each op, a case that the backend took whole */
    uint64_t declines[LS_OP_TOTAL]; /* of the op, since it was last taken */
} canaries;

/* Takes note of a case's verdict. Returns a case to run again, or NULL. It does so at every
 * `interval` declines of an op in a row. */
const char *canary_after(canaries *kept, const char *text, size_t length, const verdict *v,
                         uint64_t interval);

/* For the verdict on such a case. */
static inline bool canary_has_died(const verdict *v) {
    return v->declined_ops != 0;
}

void canaries_free(canaries *kept);
