/* One call of a plugin's function, on packed copies of its tensors that are watched for misuse. */
#pragma once

#include "oracle/backends/backend.h"

typedef struct argument {
    /* An input's value, with any strides, or a row-major tensor that receives an output. */
    const ls_tensor *value;
    placing where;
    const struct argument *host; /* An earlier input whose memory this shares, or NULL. */
} argument;

typedef struct packed_call {
    ls_plugin_function *function;
    ls_plugin_call fields;     /* Everything but the tensors. */
    const argument *arguments; /* The inputs, and then the outputs. */
    int slack;
    stopwatch *watch; /* may be NULL */
    /* Set by the call if an output that is not F32 was given an UNWRITTEN_WORD. */
    bool left_unwritten;
} packed_call;

/* A cell that the function did not write becomes UNWRITTEN_WORD, whatever its type, unless the
 * output has a host. To know that may take a second call. */
backend_status call_packed(packed_call *planned, ls_arena *arena, ls_error *error);
