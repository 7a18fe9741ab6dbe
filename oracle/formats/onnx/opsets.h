/* What ONNX's ops take, and from which opset on. */
#pragma once

#include "oracle/case/instance.h"

enum {
    OPSET_BASE = 17,
    OPSET_AXES_AS_INPUTS = 18, /* For every reduction, and not just ReduceSum. */
    OPSET_FLOAT8 = 19,         /* It also has scales that are narrow floats. */
    OPSET_BLOCKS = 21,         /* It also has `output_dtype`, and Transpose on 8-bit floats. */
    OPSET_BF16_ROUND = 22,
};

/* The lowest opset, from OPSET_BASE up, that has the node's form. */
int opset_for_node(const ls_graph *graph, const ls_node *node);

int ir_version_for_opset(int opset);

/* The type that an op is exported in: `type`, or a wider one if no opset has the op for it. */
ls_type exported_type(ls_op op, ls_type type);

/* The ops that must be spelled as their expansions in this case. */
op_set ops_to_expand(const instance *built);
