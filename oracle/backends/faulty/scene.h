/* What a fault sees: one node, just after it has been computed correctly.
 *
 * A fault may call nothing in the library, since that would show in the fuzzers' coverage. All that
 * it needs is worked out for every node, whichever faults are on. The build links
 * ls_ref_scalar to a private copy that has no coverage. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/ref/scalar.h"
#include "lib/tensor/tensor.h"
#include "lib/tensor/word.h"
#include "oracle/backends/buffer.h"

typedef struct parent {
    const ls_node *node;
    const struct scene *scene; /* The parent's own scene, whose `out` is its value. */
    const ls_tensor *given;    /* the caller's tensor, for the input or a param */
    float *cells; /* For an elementwise node, the parent's cells broadcast to the result. */
} parent;

typedef struct scene {
    const ls_node *node;
    ls_op op;
    const int64_t *settings;
    size_t parent_count;
    parent *parents;
    float *left, *right; /* the first and the last parent's `cells`; NULL unless elementwise */
    int rank;
    int64_t count;
    float *out;
    const float *earlier; /* the value in the program's last run, or NULL */
    float *destination;   /* the caller's buffer, if the node is an output */
    int readers;          /* How many of the needed nodes read this one. */
    bool leaks_ftz;       /* A fault sets this to make the run return with flush-to-zero on. */
} scene;

typedef struct planted_fault {
    const char *name, *about;
    void (*after_node)(scene *s);
    void (*on_output_shape)(const ls_node *node, const ls_shape *parent, ls_shape *shape);
    void (*on_refusal)(const ls_node *node, ls_error *error);
    /* Without this, `after_node` sees only nodes that are F32, but for indices and masks. */
    bool sees_any_type;
    bool is_fused; /* It lies in a composite, so the backend takes those whole. */
} planted_fault;

#define FAULT(title, text, hook)                                                                   \
    { .name = (title), .about = (text), .after_node = (hook) }

#define TYPED_FAULT(title, text, hook)                                                             \
    { .name = (title), .about = (text), .after_node = (hook), .sees_any_type = true }

#define FUSED_FAULT(title, text, hook)                                                             \
    { .name = (title), .about = (text), .after_node = (hook), .is_fused = true }

/* Each list ends with a fault that has no name. */
extern const planted_fault value_faults[], graph_faults[], layout_faults[], fold_faults[],
    process_faults[], held_out_faults[], type_faults[], window_faults[], indexing_faults[],
    transformer_faults[], rewrite_faults[];

/* Computes cell `i` of an elementwise node again, from other operands. */
static inline void redo(scene *s, int64_t i, float left, float right) {
    s->out[i] = ls_ref_scalar(s->op, &s->node->attrs, left, right);
}

static inline void unwrite(scene *s, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++)
        s->out[i] = ls_cell_of(UNWRITTEN_WORD);
}

/* Overwrites the result with `cells`, in memory order. */
static inline void become(scene *s, const float *cells) {
    for (int64_t i = 0; i < s->count; i++)
        s->out[i] = cells[i];
}

static inline bool is_binary(const scene *s) {
    return s->left && s->parent_count == 2;
}

/* The first cell after the last whole vector. */
static inline int64_t tail_start(const scene *s, int lanes) {
    return s->count - s->count % lanes;
}
