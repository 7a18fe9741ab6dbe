/* What a foreign backend says that it can take. */
#pragma once

#include "lib/ir/attrs.h"
#include "oracle/case/settings.h"

#include "lib/ir/op_set.h"
#include "lib/tensor/tensor.h"
#include <lockstep/plugin.h>

enum {
    TEMPLATE_BYTES = 4096,
    TEMPLATE_MOST_NODES = 40,
    MOST_OVERLOADS = 256,
};

/* With the LS_NO_ flags of plugin.h, these name what a user may leave out of a campaign. */
enum {
    NO_SPECIAL_VALUES = LS_NO_NANS | LS_NO_INFINITIES | LS_NO_SUBNORMALS,
    NO_EMPTY_TENSORS = 1 << 8,
};

typedef struct op_support {
    unsigned takes, ranks, axes; /* as in ls_plugin_op */
    ls_type_set types;           /* Those of its parents and its result. 0 stands for F32 alone. */
    /* Each of these, unless it is 0, stands in place of `types` for one tensor. */
    ls_type_set parent_types[LS_MOST_EXPANDED_PARENTS], result_types;
    ls_key_set without; /* as in ls_plugin_op_v2 */
} op_support;

/* The types that the backend takes for one parent of an op. A `where` always takes its bool, and
 * an op any indices and a bool mask, unless `parent_types` says otherwise. */
ls_type_set parent_types_of(const op_support *of, ls_op op, size_t parent);

/* The same for the result. The bool of a comparison and the i32 of a matmul go without saying. */
ls_type_set result_types_of(const op_support *of, ls_op op);

/* Whether the op takes all the axes from its `axis` on, as layer_norm does. */
bool norms_last_axes(ls_op op);

/* One of several declarations of an op, each for other types. */
typedef struct overload {
    ls_op op;
    op_support of;
} overload;

/* What a backend takes. The struct holds no pointers, so that it can cross between processes. */
typedef struct support {
    op_set ops;
    op_support of[LS_OP_TOTAL];
    /* An op that has overloads takes only what one of them does, and `of` is their union. */
    overload overloads[MOST_OVERLOADS];
    size_t overload_count;
    unsigned settings;               /* A bit for each setting that affects the backend. */
    uint64_t spellings[LS_OP_TOTAL]; /* For each op, a bit for each spelling that it has. */
    int alignment;                   /* in bytes */
    int slack;                       /* The bytes after each tensor that the backend may read. */
    float least, most;
    unsigned excludes;
    ls_type_set uninstalled_types; /* An adapter would take these if its Python had ml_dtypes. */
    /* The backend has its own process, which is slow to start and gives no coverage. */
    bool is_remote;
    bool is_slow;        /* The backend is slow to lower a graph. */
    bool takes_original; /* Of an imported model, the backend runs the model's own nodes. */
    bool has_kernels;    /* The backend has single kernels, and Lockstep runs the other nodes. */
    char template_text[TEMPLATE_BYTES]; /* The only graph that the backend runs, or empty. */
} support;

/* Returns a declaration that has no ops yet and takes every word. */
support support_start(void);

/* Returns NULL if the backend takes the op on these parents, and otherwise a phrase for what it
 * does not take. `shape_of` gives each parent's shape. */
const char *support_lacks(const support *s, ls_op op, const ls_attrs *attrs, const ls_shape *result,
                          size_t parent_count, const ls_shape *(*shape_of)(const void *, size_t),
                          const void *context);

/* The same for one declaration of the op. */
const char *op_support_lacks(op_support of, ls_op op, const ls_attrs *attrs, const ls_shape *result,
                             size_t parent_count, const ls_shape *(*shape_of)(const void *, size_t),
                             const void *context);

/* The types that some op takes for some parent. */
ls_type_set supported_types(const support *s);

/* Whether some op takes a parent of this shape and type. */
bool supports_source(const support *s, const ls_shape *shape);

bool supports_every_word(const support *s);
bool supports_word(const support *s, float word);

/* The range and the exclusions are about floats, so any integers pass. */
bool supports_words(const support *s, const ls_tensor *words);
