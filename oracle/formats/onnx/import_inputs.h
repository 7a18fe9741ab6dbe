/* A model's inputs and initializers, as sources. */
#pragma once

#include "oracle/formats/onnx/importer.h"

/* An input's cells come from --input, from the data set, from what an export kept, or from a seed:
 * the first of those that has them. */
void import_sources(importer *im, const Onnx__ModelProto *model);
