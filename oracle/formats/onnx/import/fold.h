/* Shapes, axes and the like must be known at import. The reference runtime computes them. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

/* The cells of a draft, or NULL after reporting why they cannot be known. An input that they follow
 * from becomes a const, since the case is right only for its given data. */
const ls_tensor *fold_value(importer *im, int64_t node);

/* The same for a tensor of integers or bools. A stand-in gives the least or the greatest int64. */
bool fold_integers(importer *im, int64_t node, ls_list *integers);

/* Whether the draft follows from no input, and is small. */
bool is_small_constant(const importer *im, int64_t node);

/* A const in place of a small constant. Any other draft is returned as it is. */
int64_t fold_if_constant(importer *im, int64_t node);

void free_folded_values(importer *im);
