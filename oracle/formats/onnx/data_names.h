/* ONNX has one kind of integer tensor both for shapes, which an import must know, and for data,
 * which a case must compute. They are told apart by where they are used. */
#pragma once

#include "oracle/formats/onnx/importer.h"

/* Fills in `im->data_names`. */
void find_data_names(importer *im, const Onnx__GraphProto *graph);
