/* Two of these lines are wrong on purpose. docs/plugins.md finds them, and fix.patch mends them. */
#include "kernels.h"

#include <immintrin.h>
#include <math.h>

static __m256i first_lanes(int64_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

void add_bias(float *out, const float *x, const float *bias, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++, out += columns, x += columns) {
        int64_t i = 0;
        for (; i + 8 <= columns; i += 8)
            _mm256_storeu_ps(out + i,
                             _mm256_add_ps(_mm256_loadu_ps(x + i), _mm256_loadu_ps(bias + i)));
        if (i == columns)
            continue;
        __m256i tail = first_lanes(columns - i);
        __m256 left = _mm256_maskload_ps(x + i, tail);
        __m256 right = _mm256_loadu_ps(bias + i);
        _mm256_maskstore_ps(out + i, tail, _mm256_add_ps(left, right));
    }
}

/* Far below the peak, there is no need to call expf. */
static float weight(float difference) {
    return difference > -104 ? expf(difference) : 0;
}

void softmax_rows(float *out, const float *x, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++, out += columns, x += columns) {
        float peak = -INFINITY;
        float total = 0;
        for (int64_t i = 0; i < columns; i++)
            peak = fmaxf(peak, x[i]);
        for (int64_t i = 0; i < columns; i++)
            total += out[i] = weight(x[i] - peak);
        for (int64_t i = 0; i < columns; i++)
            out[i] /= total;
    }
}
