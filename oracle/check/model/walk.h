/* Judging a model node by node. The backend gives every node's value, and each is judged from the
 * backend's own operands, so the last layer is judged as sharply as the first. */
#pragma once

#include "oracle/check/trial.h"

typedef struct walk_result {
    model_summary summary;
    /* Every node was judged, and found right on its own operands. */
    bool is_sound;
    bool has_seen_each_node; /* The walk did not end early. */
    double least_error;      /* The resolution of the node that was judged least sharply. */
    op_set judged_ops;
    ls_tensor **values; /* By index. If the walk is sound, it holds the outputs' values. */
} walk_result;

/* Walks run 0 of a well-formed case. A finding or trouble replaces a harmless verdict at once, so
 * that it outlasts a timeout. The walk ends early, with no verdict, where the backend does not take
 * some part. The caller frees the result's `values` with ls_ref_values_free. */
walk_result walk_model(const trial *whole, verdict *v);
