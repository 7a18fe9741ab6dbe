/* Importing the nodes of a graph, and of the local functions and branches that those stand for. */
#pragma once

#include "oracle/formats/onnx/import/functions.h"

/* The version of ONNX's own ops among `sets`, or `usual`, with 0 for none. Reports one that is not
 * supported. */
int64_t checked_opset(importer *im, Onnx__OperatorSetIdProto *const *sets, size_t count,
                      int64_t usual);

void import_initializers(importer *im, const Onnx__GraphProto *graph);

/* Defines the node's outputs in the current scope. */
void import_node(importer *im, const Onnx__NodeProto *node);
