/* Lockstep's tensor runtime: one result word for every input, whatever the CPU, the thread
 * count or the caller's rounding mode. docs/ops.md says what each op means.
 *
 * No function prints, exits or aborts on bad input. One that fails returns NULL, -1 or a status
 * other than LS_OK, and fills in `error` unless that is NULL. Any number of threads may call the
 * library at once, as long as none changes an object that another is using. */
#ifndef LOCKSTEP_LOCKSTEP_H
#define LOCKSTEP_LOCKSTEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LS_API __attribute__((visibility("default")))

/* Later releases add enumerators at the end of each enum, and never renumber one. */

/* ---- Errors ---- */

typedef enum ls_status {
    LS_OK,
    /* The refusals of an ill-formed graph or call. */
    LS_RANK_EXCEEDED,
    LS_TOO_LARGE,
    LS_BAD_ARITY,
    LS_BAD_PARENT,
    LS_MISPLACED_INPUT,
    LS_VALUE_COUNT,
    LS_INCOMPATIBLE_BROADCAST,
    LS_SHAPE_MISMATCH,
    LS_BAD_AXIS,
    /* A call that breaks this header's rules, such as a NULL tensor or a missing attribute. */
    LS_BAD_ARGUMENT,
    LS_OUT_OF_MEMORY,
    LS_TYPE_MISMATCH, /* a refusal: an op does not take its parents' types */
    LS_PAST_32_BITS,  /* an i64 result is outside -(2^31 - 1) to 2^31 - 1 */
    LS_BAD_INDEX,     /* a cell that is an index lies outside its axis */
} ls_status;

typedef struct ls_error {
    ls_status kind;
    int64_t node; /* the id of the node at fault, or -1 */
    char message[256];
} ls_error;

/* The status as case files spell it, such as "bad-axis". */
LS_API const char *ls_status_name(ls_status status);

/* ---- Tensors ---- */

/* A cell of any type is one 32-bit word. A narrow float is held as the F32 of the same value. An
 * integer or a bool is held as an int32_t, whose bytes stand in place of the float's. */
typedef enum ls_type {
    LS_F32,
    LS_F16,
    LS_BF16,
    LS_F8E4M3, /* has no infinities */
    LS_F8E5M2,
    LS_I8,
    LS_U8,
    LS_I32,
    LS_I64,
    LS_BOOL,
} ls_type;

/* Rank is at most 8. An extent, and the number of cells, is at most 2^40. */
typedef struct ls_tensor ls_tensor;

/* A row-major tensor of +0 that owns its cells. */
LS_API ls_tensor *ls_tensor_new(size_t rank, const int64_t *extents, ls_error *error);

/* A tensor over the caller's cells, which must outlive it. `strides` counts cells and may hold
 * zero or negative steps; NULL means row-major. Only a row-major tensor can receive a result. */
LS_API ls_tensor *ls_tensor_wrap(size_t rank, const int64_t *extents, const int64_t *strides,
                                 float *cells, ls_error *error);

/* Like every ls_*_free, accepts NULL. */
LS_API void ls_tensor_free(ls_tensor *tensor);

LS_API size_t ls_tensor_rank(const ls_tensor *tensor);
LS_API const int64_t *ls_tensor_extents(const ls_tensor *tensor);
LS_API int64_t ls_tensor_count(const ls_tensor *tensor);

/* The cell at coordinates 0, ..., 0. May be NULL for an empty tensor. */
LS_API float *ls_tensor_cells(const ls_tensor *tensor);

/* A new tensor is F32, and a result gets its type from its op. Setting a type converts nothing:
 * each cell must hold a value of that type. */
LS_API ls_type ls_tensor_type(const ls_tensor *tensor);
LS_API ls_status ls_tensor_set_type(ls_tensor *tensor, ls_type type, ls_error *error);

/* ---- Ops ---- */

/* With the keys of their attributes. Those in parentheses may be left out. */
typedef enum ls_op {
    LS_OP_INPUT,
    LS_OP_PARAM,
    LS_OP_CONST,
    LS_OP_DETACH,
    LS_OP_NEG,
    LS_OP_RELU,
    LS_OP_EXP,
    LS_OP_LOG,
    LS_OP_ADD,
    LS_OP_SUB,
    LS_OP_MUL,
    LS_OP_DIV,
    LS_OP_MAX,
    LS_OP_MIN,
    LS_OP_KEEP_LEFT,
    LS_OP_RELU_BACKWARD,
    LS_OP_MATCHES,
    LS_OP_PICK_NEGATED,
    LS_OP_MSE_GRAD,     /* scale */
    LS_OP_ONE_HOT_GRAD, /* count */
    LS_OP_SOFTMAX_GRAD, /* count, single */
    LS_OP_DESCEND,      /* lr */
    LS_OP_RESHAPE,      /* shape */
    LS_OP_FLATTEN,
    LS_OP_BROADCAST_TO, /* shape */
    LS_OP_SUM,
    LS_OP_SWAP,    /* depth */
    LS_OP_PERMUTE, /* axes */
    LS_OP_CONCAT,  /* axis */
    LS_OP_ABS,
    LS_OP_SQRT,
    LS_OP_TANH,
    LS_OP_SIGMOID,
    LS_OP_REDUCE_SUM,  /* (axes), (keep) */
    LS_OP_REDUCE_MEAN, /* (axes), (keep) */
    LS_OP_REDUCE_MAX,  /* (axes), (keep) */
    LS_OP_REDUCE_MIN,  /* (axes), (keep) */
    LS_OP_MATMUL,
    LS_OP_SOFTMAX,     /* axis */
    LS_OP_LOG_SOFTMAX, /* axis */
    LS_OP_SLICE,       /* axis, (start), (stop), (step) */
    LS_OP_SILU,
    LS_OP_LINEAR, /* (alpha), (beta), (trans_x), (trans_w) */
    LS_OP_CAST,   /* type */
    LS_OP_EQUAL,
    LS_OP_LESS,
    LS_OP_LESS_EQUAL,
    LS_OP_WHERE,
    LS_OP_FLOOR,
    LS_OP_ROUND,
    LS_OP_QUANTIZE,   /* type, (axis), (block) */
    LS_OP_DEQUANTIZE, /* (axis), (block) */
    LS_OP_ERF,
    LS_OP_SIN,
    LS_OP_COS,
    LS_OP_POW,
    LS_OP_GATHER,     /* axis, (elements) */
    LS_OP_SCATTER,    /* axis, (add) */
    LS_OP_PAD,        /* pads, (mode) */
    LS_OP_WINDOWS,    /* window, (stride), (dilation) */
    LS_OP_ARGMAX,     /* axis, (keep) */
    LS_OP_ARGMIN,     /* axis, (keep) */
    LS_OP_CUMSUM,     /* axis */
    LS_OP_CONV,       /* (stride), (dilation), (pads), (groups), (transposed), (output_pads) */
    LS_OP_MAX_POOL,   /* window, (stride), (dilation), (pads), (ceil) */
    LS_OP_AVG_POOL,   /* window, (stride), (dilation), (pads), (ceil), (count_pads) */
    LS_OP_RESIZE,     /* sizes, (linear), (coordinates) */
    LS_OP_LAYER_NORM, /* (axis), (eps) */
    LS_OP_RMS_NORM,   /* (axis), (eps) */
    LS_OP_BATCH_NORM, /* (eps) */
    LS_OP_GROUP_NORM, /* groups, (eps) */
    LS_OP_GELU,       /* (approximate) */
    LS_OP_CLIP,
    LS_OP_PRELU,
    LS_OP_ELU, /* (alpha) */
    LS_OP_SOFTPLUS,
    LS_OP_HARD_SIGMOID, /* (alpha), (beta) */
    LS_OP_HARD_SWISH,
    LS_OP_RSQRT,
    LS_OP_ATTENTION,     /* (scale), (causal), (safe) */
    LS_OP_ROPE,          /* (interleaved) */
    LS_OP_CROSS_ENTROPY, /* (ignore) */
    LS_OP_UPDATE,        /* axis, (start), (stop), (step) */
    LS_OP_GRADIENT,      /* only in a graph; its parents are x, and then each y and its dy */
} ls_op;

typedef enum ls_key {
    LS_KEY_SHAPE,       /* list */
    LS_KEY_AXES,        /* list */
    LS_KEY_AXIS,        /* integer */
    LS_KEY_DEPTH,       /* integer */
    LS_KEY_SCALE,       /* word */
    LS_KEY_COUNT,       /* word */
    LS_KEY_LR,          /* word */
    LS_KEY_SINGLE,      /* integer, 0 or 1 */
    LS_KEY_KEEP,        /* integer, 0 or 1 */
    LS_KEY_START,       /* integer */
    LS_KEY_STOP,        /* integer */
    LS_KEY_STEP,        /* integer */
    LS_KEY_ALPHA,       /* word */
    LS_KEY_BETA,        /* word */
    LS_KEY_TRANS_X,     /* integer, 0 or 1 */
    LS_KEY_TRANS_W,     /* integer, 0 or 1 */
    LS_KEY_TYPE,        /* integer, an ls_type */
    LS_KEY_BLOCK,       /* integer */
    LS_KEY_WINDOW,      /* list */
    LS_KEY_STRIDE,      /* list */
    LS_KEY_DILATION,    /* list */
    LS_KEY_PADS,        /* list */
    LS_KEY_OUTPUT_PADS, /* list */
    LS_KEY_SIZES,       /* list */
    LS_KEY_GROUPS,      /* integer */
    LS_KEY_TRANSPOSED,  /* integer, 0 or 1 */
    LS_KEY_CEIL,        /* integer, 0 or 1 */
    LS_KEY_COUNT_PADS,  /* integer, 0 or 1 */
    LS_KEY_MODE,        /* integer, an ls_pad_mode */
    LS_KEY_LINEAR,      /* integer, 0 or 1 */
    LS_KEY_COORDINATES, /* integer, an ls_coordinates */
    LS_KEY_EPS,         /* word */
    LS_KEY_APPROXIMATE, /* integer, 0 or 1 */
    LS_KEY_CAUSAL,      /* integer, 0 or 1 */
    LS_KEY_SAFE,        /* integer, 0 or 1 */
    LS_KEY_INTERLEAVED, /* integer, 0 or 1 */
    LS_KEY_IGNORE,      /* integer */
    LS_KEY_ELEMENTS,    /* integer, 0 or 1 */
    LS_KEY_ADD,         /* integer, 0 or 1 */
} ls_key;

typedef enum ls_pad_mode {
    LS_PAD_CONSTANT,
    LS_PAD_REFLECT,
    LS_PAD_EDGE,
    LS_PAD_WRAP,
} ls_pad_mode;

/* Where a cell of a resize lies in its parent. */
typedef enum ls_coordinates {
    LS_HALF_PIXEL,
    LS_ASYMMETRIC,
    LS_ALIGN_CORNERS,
} ls_coordinates;

/* One attribute of an op. Set the field that its key takes: {LS_KEY_LR, .word = 0.1f}. */
typedef struct ls_attr {
    ls_key key;
    float word;
    int64_t integer;
    const int64_t *list;
    size_t length;
} ls_attr;

/* ---- Schedules ---- */

typedef enum ls_isa {
    LS_ISA_BEST,
    LS_ISA_PORTABLE, /* what every CPU of the target has: NEON on AArch64 */
    LS_ISA_AVX2,
    LS_ISA_AVX512,
} ls_isa;

/* How the work is run; it never changes a result. A NULL schedule or a zero field means the
 * default. */
typedef struct ls_schedule {
    int threads;   /* at most 1024; by default OpenMP's choice */
    ls_isa isa;    /* by default the widest that this CPU has */
    int64_t grain; /* cells in a leaf of the split; by default 32768 */
} ls_schedule;

LS_API bool ls_isa_supported(ls_isa isa);

/* ---- Direct tensor calls ---- */

/* Applies any op that has parents, but for a gradient, broadcasting where the op does. With `into`
 * NULL, returns a new tensor that the caller frees. Otherwise returns `into`, which must be
 * row-major and of the result's shape, and may share memory with the parents.
 *
 * A concat of no parents, which a graph refuses, gives shape [0] here. */
LS_API ls_tensor *ls_apply(ls_op op, const ls_tensor *const *parents, size_t parent_count,
                           const ls_attr *attrs, size_t attr_count, ls_tensor *into,
                           const ls_schedule *schedule, ls_error *error);

/* ls_apply for a two-parent op without attributes. */
LS_API ls_tensor *ls_binary(ls_op op, const ls_tensor *left, const ls_tensor *right,
                            ls_tensor *into, const ls_schedule *schedule, ls_error *error);

/* ---- Graphs: build, lower, run ---- */

typedef struct ls_graph ls_graph;
typedef struct ls_program ls_program;

LS_API ls_graph *ls_graph_new(ls_error *error);
LS_API void ls_graph_free(ls_graph *graph);

/* Each of these checks one node, copies what it is given and returns the node's id: 0 for the
 * first node, which must be the input, then 1, 2 and so on. A refused node is not added. */
LS_API int64_t ls_graph_input(ls_graph *graph, size_t rank, const int64_t *extents,
                              ls_error *error);
LS_API int64_t ls_graph_param(ls_graph *graph, size_t rank, const int64_t *extents,
                              ls_error *error);
LS_API int64_t ls_graph_const(ls_graph *graph, size_t rank, const int64_t *extents,
                              const float *cells, size_t cell_count, ls_error *error);
LS_API int64_t ls_graph_add(ls_graph *graph, ls_op op, const int64_t *parents, size_t parent_count,
                            const ls_attr *attrs, size_t attr_count, ls_error *error);

/* Adds an input, a param or a const of any type, with the shape and the type of `like`. A const
 * also copies its cells, and `like` must then have no strides. */
LS_API int64_t ls_graph_source(ls_graph *graph, ls_op op, const ls_tensor *like, ls_error *error);

/* Turns a graph into a program that computes the nodes in `outputs`. The program does not refer
 * to the graph afterwards. */
LS_API ls_program *ls_lower(const ls_graph *graph, const int64_t *outputs, size_t output_count,
                            ls_error *error);
LS_API void ls_program_free(ls_program *program);

/* Runs a program; several threads may run the same one. `inputs` holds the input and then each
 * param, in the order they were added. Each entry of `outputs` is either a row-major tensor of
 * that output's shape, or NULL to have a new one put there for the caller to free. An output may
 * share memory with inputs, but not with another output. The program keeps the run's scratch memory
 * for the next run.
 *
 * On failure the NULL entries stay NULL. Only LS_OUT_OF_MEMORY, LS_PAST_32_BITS and LS_BAD_INDEX
 * can leave the others half written. */
LS_API ls_status ls_run(const ls_program *program, const ls_tensor *const *inputs,
                        size_t input_count, ls_tensor **outputs, size_t output_count,
                        const ls_schedule *schedule, ls_error *error);

#ifdef __cplusplus
}
#endif

#endif
