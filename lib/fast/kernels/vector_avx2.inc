/* AVX2's part of vector.h. */
#include <immintrin.h>

#define KERNELS ls_kernels_avx2

LS_INLINE words lane_numbers(void) {
    return (words){0, 1, 2, 3, 4, 5, 6, 7};
}

LS_INLINE __m256i first_lanes(int count) {
    return (__m256i)(lane_numbers() < count);
}

LS_INLINE floats load_some(const float *cells, int count) {
    return _mm256_maskload_ps(cells, first_lanes(count));
}

LS_INLINE void store_some(float *cells, floats value, int count) {
    _mm256_maskstore_ps(cells, first_lanes(count), value);
}

LS_INLINE doubles widen_low(floats value) {
    return _mm256_cvtps_pd(_mm256_castps256_ps128(value));
}

LS_INLINE doubles widen_high(floats value) {
    return _mm256_cvtps_pd(_mm256_extractf128_ps(value, 1));
}

LS_INLINE floats narrow(doubles low, doubles high) {
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
}

LS_INLINE doubles multiply_add(doubles a, doubles b, doubles c) {
    return _mm256_fmadd_pd(a, b, c);
}

LS_INLINE bool differ(floats a, floats b) {
    return _mm256_movemask_ps((floats)((words)a != (words)b)) != 0;
}

LS_INLINE floats square_root(floats value) {
    return _mm256_sqrt_ps(value);
}

LS_INLINE floats lesser(floats a, floats b) {
    return _mm256_min_ps(a, b);
}

LS_INLINE floats greater(floats a, floats b) {
    return _mm256_max_ps(a, b);
}

LS_INLINE floats exchange_lanes(floats value, int distance) {
    return _mm256_permutevar8x32_ps(value, (__m256i)(lane_numbers() ^ distance));
}
