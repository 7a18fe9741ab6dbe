#include "lib/tensor/error.h"

#include <stdarg.h>
#include <stdio.h>

const char *ls_status_name(ls_status status) {
    static const char *const names[] = {
        [LS_OK] = "ok",
        [LS_RANK_EXCEEDED] = "rank-exceeded",
        [LS_TOO_LARGE] = "too-large",
        [LS_BAD_ARITY] = "bad-arity",
        [LS_BAD_PARENT] = "bad-parent",
        [LS_MISPLACED_INPUT] = "misplaced-input",
        [LS_VALUE_COUNT] = "value-count",
        [LS_INCOMPATIBLE_BROADCAST] = "incompatible-broadcast",
        [LS_SHAPE_MISMATCH] = "shape-mismatch",
        [LS_BAD_AXIS] = "bad-axis",
        [LS_BAD_ARGUMENT] = "bad-argument",
        [LS_OUT_OF_MEMORY] = "out-of-memory",
        [LS_TYPE_MISMATCH] = "type-mismatch",
        [LS_PAST_32_BITS] = "past-32-bits",
        [LS_BAD_INDEX] = "bad-index",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown";
}

void ls_error_set(ls_error *error, ls_status kind, const char *format, ...) {
    if (!error)
        return;
    error->kind = kind;
    error->node = -1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}
