/* A small kernel library for AVX2, which knows nothing of Lockstep. */
#pragma once

#include <stdint.h>

/* out = x + bias, where `bias` is one row. */
void add_bias(float *out, const float *x, const float *bias, int64_t rows, int64_t columns);

/* Of each row. */
void softmax_rows(float *out, const float *x, int64_t rows, int64_t columns);
