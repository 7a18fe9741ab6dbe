/* A model's outputs, held to what it declares of them. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

/* Returns their ids. */
ls_list import_outputs(importer *im, const Onnx__GraphProto *graph);
