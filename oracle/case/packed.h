/* Cells as backends, files and hashes hold them: each in its type's own bytes, little-endian. */
#pragma once

#include "lib/tensor/type.h"

/* The cell must hold a value of the type. A NaN keeps its sign and its payload. */
uint64_t packed_bits(ls_type type, float cell);

/* An i64 that does not fit in a word gives LS_I64_OVERFLOW. A bool keeps its whole byte, so that
 * one which is neither 0 nor 1 shows as wrong. */
float unpacked_cell(ls_type type, uint64_t bits);

static inline size_t packed_size(ls_type type, int64_t count) {
    return (size_t)count * (size_t)ls_types[type].bytes;
}

/* The bytes need not be aligned, and must not overlap the cells. */
void pack_cells(ls_type type, const float *cells, int64_t count, void *bytes);
void unpack_cells(ls_type type, const void *bytes, int64_t count, float *cells);

/* Whether a word holds a value of the type. */
bool is_value_of(ls_type type, float cell);

/* How many values of the type lie from `a` to `b`, not counting `a`. The two zeros count as two.
 * Neither may be a NaN. */
int64_t ulp_between(ls_type type, float a, float b);
