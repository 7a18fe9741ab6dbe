/* From the drafts to the case. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

/* Adds the inputs, and the drafts that the outputs need, under names that a case can have. Then
 * tells the listener which values they are. */
void finish_case(importer *im, const Onnx__GraphProto *graph, ls_list outputs);
