/* Values that a case pins. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/case/case.h"

/* XXH3-64 of the cells' little-endian bytes. */
uint64_t digest_cells(const float *cells, int64_t count);

/* The hash that pins a value: that of its packed cells. */
uint64_t digest_packed(const ls_tensor *value);

/* Whether the pin has this shape and this type. */
bool expectation_fits(const expectation *expect, const ls_shape *shape);

/* The functions below take row-major tensors. */

static inline word_list words_of(const ls_tensor *value) {
    return (word_list){(size_t)value->count, value->cells};
}

bool expectation_holds(const expectation *expect, const ls_tensor *value);

/* Pins a small value word by word, and a large one by its hash. Borrows from `value`. */
expectation expectation_for(int64_t node, const ls_tensor *value);
