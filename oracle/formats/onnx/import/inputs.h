/* A model's inputs, as sources. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

/* An input's cells come from --input, from the data set, from what an export kept, or from a seed:
 * the first of those that has them. */
void import_inputs(importer *im, const Onnx__ModelProto *model);
