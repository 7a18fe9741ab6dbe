/* Integer division, for the ops that have one among their steps. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

/* The remainder that has the sign of the divisor. */
int64_t emit_integer_modulus(importer *im, int64_t dividend, int64_t divisor);
