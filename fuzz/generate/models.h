/* The graphs that motifs are cut from: those of models/, which are built in, and a user's seeds. */
#pragma once

#include "oracle/case/case.h"

/* A well-formed case of any size, with what is needed to cut it. */
typedef struct model {
    const test_case *c;
    ls_arena arena;
    ls_shape *shapes; /* By id. */
    ls_list ops;      /* The ids of the nodes that have parents, but for gradients. */
    ls_list sinks;    /* Those of them that no node reads. Each is the result of one block. */
} model;

/* Returns false if the case is ill-formed or has no op. Call model_close either way. The model
 * borrows from the case. */
bool model_open(model *m, const test_case *c);
void model_close(model *m);

static inline bool is_model_op(const case_node *node) {
    return node->parents.length > 0 && node->op != LS_OP_GRADIENT;
}

/* The built-in models, which last as long as the process. */
const model *built_in_models(size_t *count);
