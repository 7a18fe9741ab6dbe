/* What the oracle needs of a runtime. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"
#include "oracle/backends/buffer.h"
#include "oracle/backends/decline.h"
#include "oracle/backends/support.h"
#include "oracle/case/case.h"

enum {
    BACKEND_NAME_BYTES = 1024,
};

/* What else a foreign backend's call may come to, as the `kind` of its error. */
#define BACKEND_DECLINED ((ls_status)100)
#define BACKEND_FAILED ((ls_status)101)
#define BACKEND_DIRTY_PADDING ((ls_status)102)
#define BACKEND_CHANGED_INPUT ((ls_status)103)
#define BACKEND_WRONG_SHAPE ((ls_status)104)
#define BACKEND_CRASHED ((ls_status)105) /* in a process of its own */
#define BACKEND_HUNG ((ls_status)106)
#define BACKEND_UNUSABLE ((ls_status)107) /* that process cannot be started again */
#define BACKEND_LEFT_OUT ((ls_status)108) /* Lockstep knows that it does not take the case */

/* What a backend did with the ops of a case, over all its calls. */
typedef struct call_log {
    uint64_t kernels_run;  /* a bit for each op; only for a plugin that has single kernels */
    uint64_t declined_ops; /* by the backend itself */
    decline declined;
    double starting_seconds; /* of the last call, that went on starting its process again */
} call_log;

/* For a call that is made to be timed. */
typedef struct stopwatch {
    double budget;  /* seconds, for a backend that would rather repeat the call by itself */
    double seconds; /* left at 0 by one whose call holds nothing but the work */
} stopwatch;

/* One call. The tensors are already placed in memory as the case's `setup` asks. */
typedef struct backend_request {
    const test_case *c;
    int variant;
    const ls_tensor *const *inputs;
    size_t input_count;
    ls_tensor **outputs;
    size_t output_count;
    placing where;      /* the inputs were placed */
    double patience;    /* seconds, for a backend that has its own process */
    stopwatch *watch;   /* or NULL; with one, it repeats the last call, and need write no output */
    bool takes_layouts; /* so a source that has a layout of its own was placed by that */
    call_log *log;
} backend_request;

static inline placing placing_of_source(const backend_request *request, int64_t id) {
    return request->takes_layouts ? placing_with(request->where, &request->c->nodes[id].layout)
                                  : request->where;
}

typedef struct backend {
    const char *name;
    unsigned settings;         /* bit k: it declares setting k */
    const char *contract_name; /* of the one that it is held to by default; NULL for strict */
    const char *version;       /* NULL for Lockstep's own */

    /* Of a foreign backend, which is given only well-formed graphs; otherwise NULL. */
    const support *supports;
    bool is_fenced; /* it works on the buffers themselves, so they lie against inaccessible pages */

    /* The ways that it can run here, such as instruction sets. NULL past the last. */
    const char *(*variant_name)(int variant);

    /* A program for the case's outputs, which may borrow the case and its graph, or NULL with a
     * refusal. */
    void *(*lower)(const struct backend *self, const test_case *c, const ls_graph *graph,
                   ls_error *error);
    const ls_shape *(*output_shape)(const void *program, size_t output); /* may be NULL */
    ls_status (*run)(const void *program, const backend_request *request, ls_error *error);
    void (*release)(void *program);

    /* One op with no graph, or NULL if there are no such calls. The inputs are the node's parents.
     * A backend that has this also allocates each output that is NULL, here and in `run`. */
    ls_status (*apply)(const case_node *node, const backend_request *request, ls_error *error);

    /* Writes files in the runtime's own terms that show a failure, or is NULL. The request's
     * outputs are four tensors for each of the case's: the reference's value, the least and the
     * greatest allowed, and 1 where any NaN is. */
    ls_status (*write_reproducer)(const void *program, const backend_request *request,
                                  const char *folder, ls_error *error);
} backend;

/* The case's value for a setting, as far as this backend goes. */
static inline int64_t backend_setting(const backend *b, const test_case *c, setting key) {
    return b->settings & 1U << key ? c->settings[key] : setting_table[key].unset;
}

/* The `variant_name` of a backend that runs in one way. */
const char *sole_variant(int variant);

extern const backend ref_backend;
extern const backend fast_backend;
