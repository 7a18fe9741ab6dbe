/* What a foreign backend says that it can take. */
#pragma once

#include "lib/ir/attrs.h"
#include "oracle/case/settings.h"

#include "lib/ir/op_set.h"
#include <lockstep/plugin.h>

enum {
    TEMPLATE_BYTES = 4096,
    TEMPLATE_MOST_NODES = 40,
};

typedef struct op_support {
    unsigned takes, ranks, axes; /* as in ls_plugin_op */
} op_support;

/* What a backend takes. The struct holds no pointers, so that it can cross between processes. */
typedef struct support {
    op_set ops;
    op_support of[LS_OP_TOTAL];
    unsigned settings; /* A bit for each setting that affects the backend. */
    int alignment;     /* in cells */
    float least, most;
    unsigned excludes;
    /* The backend has its own process, which is slow to start and gives no coverage. */
    bool is_remote;
    bool is_slow;     /* The backend is slow to lower a graph. */
    bool has_kernels; /* The backend has single kernels, and Lockstep runs the other nodes. */
    char template_text[TEMPLATE_BYTES]; /* The only graph that the backend runs, or empty. */
} support;

/* Returns a declaration that has no ops yet and takes every word. */
support support_start(void);

/* Returns NULL if the backend takes the op on these parents, and otherwise a phrase for what it
 * does not take. `shape_of` gives each parent's shape. */
const char *support_lacks(const support *s, ls_op op, const ls_attrs *attrs, const ls_shape *result,
                          size_t parent_count, const ls_shape *(*shape_of)(const void *, size_t),
                          const void *context);

/* Whether some op takes a parent of this shape. */
bool supports_source(const support *s, const ls_shape *shape);

bool supports_every_word(const support *s);
bool supports_word(const support *s, float word);
bool supports_words(const support *s, const float *words, int64_t count);
