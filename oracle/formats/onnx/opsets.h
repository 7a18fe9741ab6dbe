/* What ONNX's ops take, and from which opset on. */
#pragma once

#include "oracle/case/instance.h"

enum {
    OPSET_OLDEST = 11,
    OPSET_AXIS_ALONE =
        13,          /* A Softmax takes just its axis, and a ReduceSum its axes as an input. */
    OPSET_BASE = 17, /* That of a case which asks for none. */
    OPSET_AXES_AS_INPUTS = 18, /* For every reduction, and not just ReduceSum. */
    OPSET_FLOAT8 = 19,         /* It also has scales that are narrow floats. */
    OPSET_WRAP = 19,
    OPSET_DILATED_MEAN = 19,
    OPSET_GELU = 20,
    OPSET_BLOCKS = 21,     /* It also has `output_dtype`, and Transpose on 8-bit floats. */
    OPSET_GROUP_NORM = 21, /* With a weight for each channel. */
    OPSET_BF16 = 22,       /* The ops that had no bf16 so far take it. */
    OPSET_CEIL = 22,       /* A pool's last window must start before the end of x. */
    OPSET_TRANSFORMERS = 23,
    OPSET_CAUSAL_MASK = 24, /* An Attention may have both. */
};

/* An opset that has the node's form. Unless it is OPSET_BASE, it is about the lowest. */
int opset_for_node(const ls_graph *graph, const ls_node *node);

int ir_version_for_opset(int opset);

/* The type that an op is exported in: `type`, or a wider one if no opset has the op for it. */
ls_type exported_type(ls_op op, ls_type type);

/* Whether a node of the case must be spelled as its expansion. */
bool is_exported_as_steps(const instance *built, size_t id);
