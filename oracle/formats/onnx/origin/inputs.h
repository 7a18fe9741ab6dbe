/* The inputs of a model, as they bear on running it. */
#pragma once

#include "oracle/formats/onnx/origin/origin.h"

/* An extent that the model leaves open. */
typedef struct open_extent {
    const char *name; /* What --dim calls it. */
    bool is_leading;  /* It is the first axis of some input, as a batch is. */
} open_extent;

/* NULL unless the value is an input that declares a shape, and has no initializer. */
const Onnx__TensorShapeProto *declared_shape(const origin_value *value);

/* What --dim calls an axis of an input that declares its shape, or NULL if the extent is fixed. */
const char *extent_name(onnx_origin *o, const origin_value *value, size_t axis);

/* Lists the symbolic extents that nothing in `around` binds. They live as long as the origin. */
size_t list_open_extents(onnx_origin *o, const onnx_surroundings *around, open_extent **extents);

/* Leaves the model only the inputs that have a case node. An import takes any other as a shape or
 * an axis, so it becomes an initializer with the same cells. Returns false if one has none. */
bool settle_inputs(onnx_origin *o, const onnx_surroundings *around);
