/* What ONNX's shape ops make of a shape, whether its tensor holds floats or integers. Each function
 * reads the further inputs of the node that is being imported, and reports why it returns false. */
#pragma once

#include "oracle/formats/onnx/operands.h"

/* Reads the second input's integers, of which there may be at most LS_MAX_RANK. */
bool input_for_each_axis(importer *im, ls_list *list);

/* Computes the result's shape for Reshape, Squeeze or Unsqueeze. The caller checks its limits and
 * its number of cells. */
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

/* Reads the bounds of a Slice. No axis appears twice in `slices`. */
bool input_slices(importer *im, const ls_shape *from, axis_slices *slices);

/* The attributes of the LS_OP_SLICE that takes those cells. */
ls_attrs slice_attributes(const axis_slice *bounds);
