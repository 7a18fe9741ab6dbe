/* What an import tells its listener. */
#pragma once

#include "oracle/formats/onnx/importer.h"

/* Tells of each value of the graph that has a case node. The nodes must have their last names. */
void tell_values(importer *im, const Onnx__GraphProto *graph);
