/* What ONNX's shape ops make of a shape, whether its tensor holds floats or integers. Each function
 * reads the further inputs of the node that is being imported, and reports why it returns false. */
#pragma once

#include "oracle/formats/onnx/operands.h"

/* The second input's integers, of which there may be as many as a shape has axes. */
bool input_for_each_axis(importer *im, ls_list *list);

/* For Reshape, Squeeze or Unsqueeze. Its caller checks the result's limits and number of cells. */
bool shape_after_reshaping(importer *im, const ls_shape *from, ls_shape *to);

/* The bounds mean what they do in Python. */
typedef struct axis_slice {
    int axis;
    int64_t start, stop, step;
} axis_slice;

typedef struct axis_slices {
    size_t count;
    axis_slice items[LS_MAX_RANK];
} axis_slices;

/* For Slice. No axis comes twice. */
bool input_slices(importer *im, const ls_shape *from, axis_slices *slices);

/* The attributes of the LS_OP_SLICE that takes those cells. */
ls_attrs slice_attributes(const axis_slice *bounds);
