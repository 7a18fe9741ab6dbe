/* Sensible values for the inputs that were given no data, chosen by what reads them. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

void choose_input_ranges(importer *im);

/* Says that the cells of a draft should lie within a range, if they come from such an input. */
void prefer_range(importer *im, int64_t node, double least, double most);
