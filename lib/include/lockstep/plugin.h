/* Testing your own kernels: build a shared library that defines `lockstep_plugin_v2`, and name it
 * with `--backend`. It links to nothing of Lockstep's. docs/plugins.md is the tutorial.
 *
 * Structures carry their size, and gain fields only at their ends. A new field's 0 means what its
 * absence did, so a plugin need not be built against the release that loads it. */
#ifndef LOCKSTEP_PLUGIN_H
#define LOCKSTEP_PLUGIN_H

#include <dlpack/dlpack.h>
#include <lockstep/lockstep.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What Lockstep passes ---- */

/* An op and its attributes. In the named fields, axes count from the front, and a default stands
 * for what was left out. */
typedef struct ls_plugin_node {
    ls_op op;
    DLTensor result;        /* its type, shape and row-major strides; only a const has data */
    const int64_t *parents; /* positions in the graph's nodes */
    size_t parent_count;

    int axis; /* of any op that takes one; of a norm, the first that it takes */
    const int64_t
        *axes; /* of permute and swap, the new order; of a reduction, those it takes, rising */
    int axis_count;
    bool keep, single;
    int64_t start, step; /* cell i of a slice, or of an update, is cell start + i * step of x */
    float scale, count, lr;

    const ls_attr *attrs; /* Every attribute as it was written; ls_plugin_attr finds one. */
    size_t attr_count;
    size_t size; /* of this structure, in the Lockstep that runs */

    int64_t length; /* how many cells of its axis a slice takes, or an update replaces */
} ls_plugin_node;

/* The node's attribute with this key, or NULL if it is left out. */
static inline const ls_attr *ls_plugin_attr(const ls_plugin_node *node, ls_key key) {
    for (size_t i = 0; i < node->attr_count; i++)
        if (node->attrs[i].key == key)
            return &node->attrs[i];
    return NULL;
}

/* An integer, a flag or a choice, or item `index` of a list. `usual` stands for one left out. */
static inline int64_t ls_plugin_integer(const ls_plugin_node *node, ls_key key, size_t index,
                                        int64_t usual) {
    const ls_attr *attr = ls_plugin_attr(node, key);
    if (!attr)
        return usual;
    return index < attr->length ? attr->list[index] : attr->integer;
}

static inline float ls_plugin_word(const ls_plugin_node *node, ls_key key, float usual) {
    const ls_attr *attr = ls_plugin_attr(node, key);
    return attr ? attr->word : usual;
}

typedef struct ls_plugin_graph {
    const ls_plugin_node *const *nodes; /* parents come first */
    size_t node_count;
    const int64_t *outputs; /* positions in `nodes` */
    size_t output_count;
    size_t size;
} ls_plugin_graph;

/* The tensors are on the CPU, and each cell has its type's own width: 2 bytes for an f16, 1 for a
 * bool. Each has strides, in cells, and a byte_offset of 0. An input has its own shape, so a kernel
 * that takes broadcasts does the broadcasting. Outputs are row-major, and start out full of junk.
 */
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
    size_t size;
} ls_plugin_call;

static inline int64_t ls_plugin_count(const DLTensor *tensor) {
    uint64_t count = 1; /* the extents of an empty tensor may be enormous, and wrap around */
    for (int axis = 0; axis < tensor->ndim; axis++)
        count *= (uint64_t)tensor->shape[axis];
    return (int64_t)count;
}

/* The codes are DLPack's, as numbers, since older DLPack headers lack those for bool and fp8. */
static inline DLDataType ls_plugin_dtype(ls_type type) {
    static const DLDataType dtypes[] = {{2, 32, 1}, {2, 16, 1}, {4, 16, 1}, {10, 8, 1}, {12, 8, 1},
                                        {0, 8, 1},  {1, 8, 1},  {0, 32, 1}, {0, 64, 1}, {6, 8, 1}};
    return dtypes[type];
}

static inline bool ls_plugin_is(const DLTensor *tensor, ls_type type) {
    DLDataType dtype = ls_plugin_dtype(type);
    return tensor->dtype.code == dtype.code && tensor->dtype.bits == dtype.bits;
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

/* A set of types is written LS_TYPE(F16) | LS_TYPE(BF16). */
#define LS_TYPE(name) (1U << LS_##name)

/* A set of attributes is written LS_ATTR(DILATION) | LS_ATTR(GROUPS). */
#define LS_ATTR(name) (UINT64_C(1) << LS_KEY_##name)

/* An op may have several entries, for different types. */
typedef struct ls_plugin_op_v2 {
    ls_op op;
    ls_plugin_function *kernel; /* NULL in a plugin that runs whole graphs */
    unsigned takes;
    unsigned ranks; /* bit r: x may have rank r; docs/plugins.md has the other parents. 0: any. */
    unsigned axes;  /* bit k: it may work on axis -1 - k, so 1 is the last. 0 means any. */

    /* The types of the parents and the result; 0 means f32. The bool of a comparison, a
     * `where` or a mask, the i32 of an integer product, and indices of both types go without
     * saying. */
    unsigned types;
    unsigned parent_types[5], result_types; /* each, unless it is 0, in place of `types` */

    /* The optional attributes that the kernel lacks. It gets them only left out, or with a value
     * that changes nothing, such as a stride of 1. */
    uint64_t without;
} ls_plugin_op_v2;

enum {
    LS_NO_NANS = 1 << 0,
    LS_NO_INFINITIES = 1 << 1,
    LS_NO_SUBNORMALS = 1 << 2,
};

/* The first initialisers of every ls_plugin_v2. */
#define LS_PLUGIN_SIZES .size = sizeof(ls_plugin_v2), .op_size = sizeof(ls_plugin_op_v2)

/* Only the sizes, `name`, the ops and either their kernels or `run` are needed. */
typedef struct ls_plugin_v2 {
    size_t size, op_size;
    const char *name;    /* letters, digits, `_` and `-`; it is part of each finding's signature */
    const char *version; /* of the code under test */
    const ls_plugin_op_v2 *ops;
    size_t op_count;

    size_t alignment;  /* of every tensor's data, in bytes: a power of two up to 64 */
    float least, most; /* unless both are 0, float inputs lie in this range, and hold no NaN */
    unsigned excludes; /* LS_NO_ flags: the values that they never hold */
    unsigned slack;    /* bytes after each tensor, up to 1024, that may be read but not written */

    /* For whole graphs. `prepare` sees the graph and no tensors. It and `release` may be NULL. */
    ls_plugin_function *prepare, *run;
    void (*release)(void *program);

    /* The text of a case, if `run` computes just that graph, for any extents. */
    const char *only_graph;
} ls_plugin_v2;

LS_API const ls_plugin_v2 *lockstep_plugin_v2(void);

/* A pass or a setting that the runtime can do without. */
typedef struct ls_plugin_switch {
    const char *name;
    const char *how; /* how a user of the runtime switches it off, for the report; may be NULL */
    int *is_off;     /* Lockstep sets it to 1 or 0 between cases */
} ls_plugin_switch;

/* Optional: a list that ends with a NULL name. A finding names those without which it passes. */
LS_API const ls_plugin_switch *lockstep_plugin_switches(void);

/* ---- The first interface: f32 only, with fields that mean the same and never grow ---- */

typedef struct ls_plugin_op { // NOLINT(clang-analyzer-optin.performance.Padding)
    ls_op op;
    ls_plugin_function *kernel;
    unsigned takes, ranks, axes;
} ls_plugin_op;

typedef struct ls_plugin {
    const char *name, *version;
    const ls_plugin_op *ops;
    size_t op_count, alignment;
    float least, most;
    unsigned excludes;
    ls_plugin_function *prepare, *run;
    void (*release)(void *program);
    const char *only_graph;
} ls_plugin;

LS_API const ls_plugin *lockstep_plugin_v1(void);

#ifdef __cplusplus
}
#endif

#endif
