/* AVX2's part of vector.h. */
#include <immintrin.h>

#define OF_ISA(name) name##_avx2
#define HAS_FMA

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
    return _mm256_movemask_ps((floats)((words)a == (words)b)) != 0xff;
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

LS_INLINE floats pick_lanes(floats value, words index) {
    return _mm256_permutevar8x32_ps(value, (__m256i)index);
}

LS_INLINE floats exchange_lanes(floats value, int distance) {
    return pick_lanes(value, lane_numbers() ^ distance);
}

LS_INLINE floats look_up(const float table[8], words index) {
    return pick_lanes(_mm256_loadu_ps(table), index);
}

LS_INLINE doubles load_widened(const float *cells) {
    return _mm256_cvtps_pd(_mm_loadu_ps(cells));
}

LS_INLINE floats even_quads(floats a, floats b) {
    return _mm256_permute2f128_ps(a, b, 0x20);
}

LS_INLINE floats odd_quads(floats a, floats b) {
    return _mm256_permute2f128_ps(a, b, 0x31);
}

LS_INLINE floats choose(words mask, floats if_set, floats if_clear) {
    return _mm256_blendv_ps(if_clear, if_set, (floats)mask);
}

LS_INLINE floats even_lanes(floats a, floats b) {
    __m256 mixed = _mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0));
    return (floats)_mm256_permute4x64_pd((__m256d)mixed, _MM_SHUFFLE(3, 1, 2, 0));
}

LS_INLINE floats zip_low(floats a, floats b) {
    return _mm256_unpacklo_ps(a, b);
}

LS_INLINE floats zip_high(floats a, floats b) {
    return _mm256_unpackhi_ps(a, b);
}

LS_INLINE void store_past_caches(float *cells, floats value) {
    _mm256_stream_ps(cells, value);
}

LS_INLINE void fence_stores(void) {
    _mm_sfence();
}

LS_INLINE floats fused(floats a, floats b, floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

LS_INLINE bool all_agree(floats a, floats b, words value, int32_t limit) {
    return _mm256_movemask_ps((floats)((a == b) & (value < limit))) == 0xff;
}
