/* Filling in an ls_error. Every `error` may be NULL. */
#pragma once

#include <lockstep/lockstep.h>

enum {
    LS_STATUS_TOTAL = LS_BAD_INDEX + 1,
};

/* Whether `status` says that a graph or its data is at fault, and not a call or the memory. */
static inline bool ls_is_refusal(ls_status status) {
    return (status >= LS_RANK_EXCEEDED && status <= LS_BAD_AXIS) || status == LS_TYPE_MISMATCH ||
           status == LS_BAD_INDEX;
}

void ls_error_set(ls_error *error, ls_status kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Records a failure that names no node, and yields `kind`. A macro, so that static analysis sees
 * the value. */
#define ls_fail(error, kind, ...) (ls_error_set(error, kind, __VA_ARGS__), (ls_status)(kind))

static inline ls_status ls_out_of_memory(ls_error *error) {
    return ls_fail(error, LS_OUT_OF_MEMORY, "out of memory");
}

/* Passes `status` on, and blames `node` if it is a failure. */
static inline ls_status ls_blame(ls_error *error, int64_t node, ls_status status) {
    if (error && status != LS_OK)
        error->node = node;
    return status;
}
