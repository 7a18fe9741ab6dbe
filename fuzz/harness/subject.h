/* What the harness tests: a candidate function and its reference, which the caller runs. */
#pragma once

#include "fuzz/harness/example.h"
#include "oracle/case/error.h"

/* The values that a named extent may take, in rising order. */
typedef struct dim_values {
    int64_t count;
    int64_t least, step;
    const int64_t *listed; /* Unless this is NULL, it stands in place of `least` and `step`. */
    int64_t first;         /* The value to try first, or 0. */
} dim_values;

typedef enum reply {
    REPLY_DONE,
    REPLY_DECLINED, /* The function does not take this, which is neither a pass nor a failure. */
    REPLY_FAULT,    /* It raised an exception, changed an input, or the like. */
    REPLY_STOP,     /* The caller wants the harness to return at once. */
} reply;

typedef struct fault {
    char kind[64]; /* Two faults of one kind are taken to have one cause. */
    char message[MESSAGE_BYTES];
} fault;

typedef struct function_call {
    const example *given;
    bool is_of_reference;
    unsigned char fresh_byte; /* What memory holds when it is allocated during the call. */
    ls_tensor **results;      /* One for each output of the graph, to be filled in. */
    size_t result_count;
    fault *fault;
} function_call;

typedef struct subject {
    void *context;
    const dim_values *dims;
    size_t dim_count;

    /* Gives the reference as the text of a case, for the harness to free. Its input and its params
     * are the arguments and then any cotangents. Their data is ignored. */
    reply (*graph_at)(void *context, const int64_t *sizes, bool has_gradients, char **text);
    const char *graph_path; /* The files that the case names lie beside this path. */

    reply (*call)(void *context, const function_call *request);
    bool can_call_reference;
} subject;

static inline int64_t dim_value(const dim_values *dim, int64_t index) {
    return dim->listed ? dim->listed[index] : dim->least + index * dim->step;
}

/* The index of the greatest value up to `extent`, or 0 if there is none. */
static inline int64_t dim_index(const dim_values *dim, int64_t extent) {
    int64_t low = 0;
    for (int64_t high = dim->count - 1; low < high;) {
        int64_t middle = high - (high - low) / 2;
        if (dim_value(dim, middle) <= extent)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
