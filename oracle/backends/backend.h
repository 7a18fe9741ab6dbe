/* What the oracle needs of a runtime. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/error.h"
#include "lib/tensor/tensor.h"
#include "oracle/backends/buffer.h"
#include "oracle/backends/decline.h"
#include "oracle/backends/support.h"
#include "oracle/backends/switches.h"
#include "oracle/case/case.h"

enum {
    BACKEND_NAME_BYTES = 1024,
};

/* The result of a backend call. Every status but BACKEND_DONE comes with an ls_error message. */
typedef enum backend_status {
    BACKEND_DONE,
    BACKEND_ERROR,    /* The error's `kind` says which of the library's errors it is. */
    BACKEND_DECLINED, /* The backend itself says that it does not take the case. */
    BACKEND_LEFT_OUT, /* Lockstep knows that the backend does not take the case. */
    BACKEND_FAILED,   /* The backend raised an exception, or returned a failure. */
    BACKEND_DIRTY_PADDING,
    BACKEND_CHANGED_INPUT,
    BACKEND_WRONG_SHAPE,
    BACKEND_UNWRITTEN, /* A cell that another node reads was never written. */
    BACKEND_CRASHED,   /* This status and the next two are for a backend in a process of its own. */
    BACKEND_HUNG,
    BACKEND_UNUSABLE, /* The backend's process cannot be restarted. */
} backend_status;

static inline backend_status backend_status_of(ls_status status) {
    return status == LS_OK ? BACKEND_DONE : BACKEND_ERROR;
}

static inline backend_status backend_out_of_memory(ls_error *error) {
    return backend_status_of(ls_out_of_memory(error));
}

/* Gives `error` a message and no node, and yields `status`. */
#define backend_fail(error, status, ...)                                                           \
    (ls_error_set(error, LS_OK, __VA_ARGS__), (backend_status)(status))

/* Ends a `lower` function. `program` is NULL if lowering failed and has set the error. */
static inline backend_status backend_lowered(void **result, void *program) {
    *result = program;
    return program ? BACKEND_DONE : BACKEND_ERROR;
}

/* What a backend did with the ops of a case, over all its calls. */
typedef struct call_log {
    op_set kernels_run;  /* Only for a plugin that has single kernels. */
    op_set declined_ops; /* The ops that the backend itself declined. */
    decline declined;
    /* The time that the last call spent restarting the backend's process. */
    double starting_seconds;
} call_log;

/* The time budget and the measured time of a timed call. */
typedef struct stopwatch {
    double budget; /* The seconds to spend, for a backend that repeats the call by itself. */
    /* The time that the backend measured. If it stays 0, the whole call is timed. */
    double seconds;
} stopwatch;

/* One call. The tensors are already placed in memory as the case's `setup` asks. */
typedef struct backend_request {
    const test_case *c;
    int variant;
    const ls_tensor *const *inputs;
    size_t input_count;
    ls_tensor **outputs;
    size_t output_count;
    placing where;   /* How the inputs were placed in memory. */
    double patience; /* The timeout in seconds, for a backend in a process of its own. */
    /* NULL unless the call is timed. A timed call repeats the last one, and need write no
     * output. */
    stopwatch *watch;
    bool takes_layouts; /* A source that has a layout of its own was placed by that layout. */
    call_log *log;
    /* A compiler may keep its last program, if only the inputs' cells have changed since. */
    bool may_reuse;
    bool is_pack; /* The graph is many independent ones, which are joined to share a compile. */
    /* Only for `write_reproducer`: the runtime's own words if it raised an exception, and otherwise
     * the name of the failure's kind, such as "crash" or "unwritten". */
    const char *symptom;
} backend_request;

static inline placing placing_of_source(const backend_request *request, int64_t id) {
    return request->takes_layouts ? placing_with(request->where, &request->c->nodes[id].layout)
                                  : request->where;
}

typedef struct backend {
    const char *name;
    unsigned settings;         /* Bit k is set if the backend takes setting k. */
    const char *contract_name; /* The backend's default contract, or NULL for strict. */
    const char *version;       /* NULL for Lockstep's own */

    /* What a foreign backend can take; NULL for Lockstep's own. A foreign backend is given only
     * well-formed graphs. */
    const support *supports;
    /* Whether one of Lockstep's own backends takes composites whole, rather than expanded. */
    bool takes_composites;
    /* The backend works on the buffers directly, so they lie against guard pages. */
    bool is_fenced;

    /* Names a way in which the backend can run here, such as an instruction set. Returns NULL past
     * the last variant. */
    const char *(*variant_name)(int variant);

    /* Makes a program for the case's outputs, which may borrow the case and its graph. */
    backend_status (*lower)(const struct backend *self, const test_case *c, const ls_graph *graph,
                            void **program, ls_error *error);
    const ls_shape *(*output_shape)(const void *program, size_t output); /* may be NULL */
    backend_status (*run)(const void *program, const backend_request *request, ls_error *error);
    void (*release)(void *program);

    /* Runs one op without a graph; NULL if the backend has no direct calls. The inputs are the
     * node's parents. A backend with `apply` also allocates each output that is NULL, here and in
     * `run`. */
    backend_status (*apply)(const case_node *node, const backend_request *request, ls_error *error);

    /* Writes files in the runtime's own terms that show a failure, or is NULL. The request's
     * outputs are four tensors for each of the case's: the reference's value, the least and the
     * greatest allowed, and an i32 with 1 where any NaN is, or the bits of the one NaN that is. */
    backend_status (*write_reproducer)(const void *program, const backend_request *request,
                                       const char *folder, ls_error *error);

    /* Declines a program as `run` would, but compiles nothing. May be NULL. */
    backend_status (*screen)(const void *program, const backend_request *request, ls_error *error);

    /* Names what the runtime made of a program that has just run, a line for each, as text for the
     * caller to free. NULL if the backend has no features. */
    char *(*features)(const void *program, double patience);

    /* Only with `takes_original`: runs the whole origin, and writes its outputs to a .safetensors
     * file as 0, 1 and so on. One that no case could hold is left out. */
    backend_status (*save_results)(const void *program, const backend_request *request,
                                   const char *file, ls_error *error);

    /* Only with `takes_original`: the place of the model's node whose result a node of the case
     * holds, or -1 if it is a step within one. */
    int64_t (*producer_of)(const test_case *c, size_t id);

    const char *platform; /* The versions of what the runtime stands on, or NULL. */

    /* Both are NULL if the runtime has no switches. `switch_off` puts the others on, and holds for
     * the programs that are lowered afterwards. */
    const switch_table *switches;
    void (*switch_off)(const struct backend *self, const switch_set *off);
} backend;

/* Whether the backend runs the nodes of the model that the case comes from. */
static inline bool gets_original(const backend *b, const test_case *c) {
    return c->origin && b->supports && b->supports->takes_original;
}

/* The case's value for a setting, or the default if the backend does not take that setting. */
static inline int64_t backend_setting(const backend *b, const test_case *c, setting key) {
    return b->settings & 1U << key ? c->settings[key] : setting_table[key].unset;
}

/* The `variant_name` of a backend that runs in one way. */
const char *sole_variant(int variant);

extern const backend ref_backend;
extern const backend fast_backend;
