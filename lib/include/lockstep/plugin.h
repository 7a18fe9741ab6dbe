/* Testing your own kernels: build a shared library that defines `lockstep_plugin_v1`, and name it
 * with `--backend`. It links to nothing of Lockstep's. docs/plugins.md is the tutorial.
 *
 * The structures that a plugin fills in are fixed for this entry point. Those that Lockstep fills
 * in and passes by pointer may gain fields at their ends. */
#ifndef LOCKSTEP_PLUGIN_H
#define LOCKSTEP_PLUGIN_H

#include <dlpack/dlpack.h>
#include <lockstep/lockstep.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What Lockstep passes ---- */

/* An op and its attributes. Axes count from the front, and nothing is left out. */
typedef struct ls_plugin_node {
    ls_op op;
    DLTensor result;        /* its shape and row-major strides; it has data only for a const */
    const int64_t *parents; /* positions in the graph's nodes */
    size_t parent_count;

    int axis; /* of concat, softmax, log_softmax and slice */
    const int64_t
        *axes; /* of permute and swap, the new order; of a reduction, those it takes, rising */
    int axis_count;
    bool keep, single;
    int64_t start, step; /* cell i of a slice is cell start + i * step of its parent */
    float scale, count, lr;

    const ls_attr *attrs; /* Every attribute as it was written; ls_plugin_attr finds one. */
    size_t attr_count;
} ls_plugin_node;

/* The node's attribute with this key, or NULL if it is left out. */
static inline const ls_attr *ls_plugin_attr(const ls_plugin_node *node, ls_key key) {
    for (size_t i = 0; i < node->attr_count; i++)
        if (node->attrs[i].key == key)
            return &node->attrs[i];
    return NULL;
}

typedef struct ls_plugin_graph {
    const ls_plugin_node *const *nodes; /* parents come first */
    size_t node_count;
    const int64_t *outputs; /* positions in `nodes` */
    size_t output_count;
} ls_plugin_graph;

/* The tensors are float32 on the CPU. Each has strides, in cells, and a byte_offset of 0. An input
 * has its own shape, so a kernel that takes broadcasts does the broadcasting. Outputs are
 * row-major, and start out full of a signalling NaN. */
typedef struct ls_plugin_call {
    const ls_plugin_node *node;   /* for a kernel, whose inputs are its parents */
    const ls_plugin_graph *graph; /* otherwise; the inputs are then its input and its params */
    const DLTensor *inputs;
    size_t input_count;
    const DLTensor *outputs;
    size_t output_count;
    int threads; /* how many to use; 1 without LS_TAKES_THREADS */

    void *program;      /* yours: what `prepare` leaves here, each `run` and `release` gets */
    const char *reason; /* yours: why you decline or fail; it is copied at once */
} ls_plugin_call;

static inline int64_t ls_plugin_count(const DLTensor *tensor) {
    uint64_t count = 1; /* the extents of an empty tensor may be enormous, and wrap around */
    for (int axis = 0; axis < tensor->ndim; axis++)
        count *= (uint64_t)tensor->shape[axis];
    return (int64_t)count;
}

/* ---- What a plugin declares ---- */

typedef enum ls_plugin_status {
    LS_PLUGIN_DONE,
    LS_PLUGIN_DECLINED, /* the call is not judged */
    LS_PLUGIN_FAILED,   /* a finding */
} ls_plugin_status;

typedef ls_plugin_status ls_plugin_function(ls_plugin_call *call);

enum {
    LS_TAKES_BROADCAST = 1 << 0, /* parents of unequal shapes; for matmul, of unequal batch axes */
    LS_TAKES_EMPTY = 1 << 1,     /* tensors with no cells, whose data is NULL */
    LS_TAKES_STRIDES = 1 << 2,   /* inputs that are not row-major, with negative strides too */
    LS_TAKES_IN_PLACE = 1 << 3,  /* an output in the very memory of an input */
    LS_TAKES_THREADS = 1 << 4,
    LS_TAKES_FP_MODES = 1 << 5, /* a caller that rounds another way, or flushes subnormals */
};

typedef struct ls_plugin_op { // NOLINT(clang-analyzer-optin.performance.Padding)
    ls_op op;
    ls_plugin_function *kernel; /* NULL in a plugin that runs whole graphs */
    unsigned takes;
    unsigned ranks; /* bit r: the parents may have rank r. 0 means any. */
    unsigned
        axes; /* bit k: it may work on the k-th axis from the last, so 1 is the last. 0: any. */
} ls_plugin_op;

enum {
    LS_NO_NANS = 1 << 0,
    LS_NO_INFINITIES = 1 << 1,
    LS_NO_SUBNORMALS = 1 << 2,
};

/* Only `name`, the ops and either their kernels or `run` are needed. */
typedef struct ls_plugin {
    const char *name;    /* letters, digits, `_` and `-`; it is part of each finding's signature */
    const char *version; /* of the code under test */
    const ls_plugin_op *ops;
    size_t op_count;

    size_t alignment;  /* of every tensor's data, in bytes: a power of two up to 64 */
    float least, most; /* unless both are 0, inputs hold only numbers in this range, and no NaN */
    unsigned excludes; /* LS_NO_ flags: the words that they never hold */

    /* For whole graphs. `prepare` sees the graph and no tensors, and may be NULL, as may `release`.
     */
    ls_plugin_function *prepare, *run;
    void (*release)(void *program);

    /* The text of a case, if `run` computes just that graph, for any extents. */
    const char *only_graph;
} ls_plugin;

LS_API const ls_plugin *lockstep_plugin_v1(void);

#ifdef __cplusplus
}
#endif

#endif
