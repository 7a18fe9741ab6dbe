/* The attributes that ONNX's convolutions and pools share. */
#pragma once

#include "lib/ir/sliding.h"
#include "oracle/formats/onnx/import/importer.h"

#define SLIDING "auto_pad dilations kernel_shape pads strides"

/* The attributes of our op, whose lists lie in the other fields. */
typedef struct sliding {
    ls_attrs attrs;
    int axes;
    bool has_own_pads; /* `auto_pad` is not set. */
    int64_t window[LS_MOST_SPATIAL_AXES], stride[LS_MOST_SPATIAL_AXES];
    int64_t dilation[LS_MOST_SPATIAL_AXES], output_pads[LS_MOST_SPATIAL_AXES];
    int64_t pads[2 * LS_MOST_SPATIAL_AXES];
} sliding;

/* Each reads the current node, whose first input is x. */
bool read_pool(importer *im, sliding *s);
bool read_conv(importer *im, const ls_shape *weight, bool is_transposed, sliding *s);
