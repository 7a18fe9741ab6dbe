/* What a foreign backend says that it can take. */
#pragma once

#include "lib/ir/attrs.h"
#include "oracle/case/settings.h"

#include <lockstep/plugin.h>

enum {
    TEMPLATE_BYTES = 4096,
};

typedef struct op_support {
    unsigned takes, ranks, axes; /* as in ls_plugin_op */
} op_support;

/* It holds no pointers, so that it can cross between processes. */
typedef struct support {
    uint64_t ops; /* a bit for each */
    op_support of[LS_OP_TOTAL];
    unsigned settings; /* a bit for each that makes a difference to it */
    int alignment;     /* in cells */
    float least, most;
    unsigned excludes;
    bool is_remote; /* it runs in a process of its own, which is slow to start and gives no coverage
                     */
    bool is_slow;   /* to lower a graph */
    bool has_kernels;                   /* so that Lockstep runs the nodes that it cannot take */
    char template_text[TEMPLATE_BYTES]; /* of the one graph that it runs, or empty */
} support;

/* With no op yet, and any word. */
support support_start(void);

/* NULL if it takes the op on parents of these shapes, and otherwise what it lacks. `shape_of` gives
 * each parent's. */
const char *support_lacks(const support *s, ls_op op, const ls_attrs *attrs, const ls_shape *result,
                          size_t parent_count, const ls_shape *(*shape_of)(const void *, size_t),
                          const void *context);

/* Whether some op takes a parent of this shape. */
bool supports_source(const support *s, const ls_shape *shape);

bool supports_every_word(const support *s);
bool supports_word(const support *s, float word);
bool supports_words(const support *s, const float *words, int64_t count);
