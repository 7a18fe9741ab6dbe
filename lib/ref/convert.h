/* From a number to a cell of some type. The floating-point environment must be the default one. */
#pragma once

#include "lib/tensor/type.h"

/* Rounds once to a float type, to nearest with ties to even. An overflow gives an infinity, or NaN
 * in a type that has none. Every NaN is LS_WORD_NAN. */
float ls_ref_round(ls_type type, double number);

/* Wraps to an integer type. An i64 that does not fit in a word gives LS_I64_OVERFLOW. */
float ls_ref_wrap(ls_type type, int64_t value);

/* One cell of a cast. */
float ls_ref_cast(ls_type from, ls_type to, float cell);
