/* AVX-512's part of vector.h. */
#include <immintrin.h>

#define OF_ISA(name) name##_avx512
#define HAS_FMA
#define HAS_WIDE_TABLES

LS_INLINE __mmask16 first_lanes(int count) {
    return (__mmask16)((1U << count) - 1);
}

LS_INLINE floats load_some(const float *cells, int count) {
    return _mm512_maskz_loadu_ps(first_lanes(count), cells);
}

LS_INLINE void store_some(float *cells, floats value, int count) {
    _mm512_mask_storeu_ps(cells, first_lanes(count), value);
}

LS_INLINE doubles widen_low(floats value) {
    return _mm512_cvtps_pd(_mm512_castps512_ps256(value));
}

LS_INLINE doubles widen_high(floats value) {
    return _mm512_cvtps_pd(_mm512_extractf32x8_ps(value, 1));
}

LS_INLINE floats narrow(doubles low, doubles high) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high),
                              1);
}

LS_INLINE doubles multiply_add(doubles a, doubles b, doubles c) {
    return _mm512_fmadd_pd(a, b, c);
}

LS_INLINE bool differ(floats a, floats b) {
    return _mm512_cmpneq_epi32_mask((__m512i)a, (__m512i)b) != 0;
}

LS_INLINE words lane_numbers(void) {
    return (words){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}

LS_INLINE floats square_root(floats value) {
    return _mm512_sqrt_ps(value);
}

LS_INLINE floats lesser(floats a, floats b) {
    return _mm512_min_ps(a, b);
}

LS_INLINE floats greater(floats a, floats b) {
    return _mm512_max_ps(a, b);
}

LS_INLINE floats pick_lanes(floats value, words index) {
    return _mm512_permutexvar_ps((__m512i)index, value);
}

LS_INLINE floats exchange_lanes(floats value, int distance) {
    return pick_lanes(value, lane_numbers() ^ distance);
}

LS_INLINE floats look_up(const float table[8], words index) {
    return pick_lanes(_mm512_broadcast_f32x8(_mm256_loadu_ps(table)), index);
}

LS_INLINE doubles load_widened(const float *cells) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(cells));
}

LS_INLINE floats even_quads(floats a, floats b) {
    return _mm512_shuffle_f32x4(a, b, _MM_SHUFFLE(2, 0, 2, 0));
}

LS_INLINE floats odd_quads(floats a, floats b) {
    return _mm512_shuffle_f32x4(a, b, _MM_SHUFFLE(3, 1, 3, 1));
}

LS_INLINE floats choose(words mask, floats if_set, floats if_clear) {
    return (floats)((mask & (words)if_set) | (~mask & (words)if_clear));
}

LS_INLINE floats even_lanes(floats a, floats b) {
    return _mm512_permutex2var_ps(a, (__m512i)(lane_numbers() * 2), b);
}

LS_INLINE floats zip_low(floats a, floats b) {
    return _mm512_unpacklo_ps(a, b);
}

LS_INLINE floats zip_high(floats a, floats b) {
    return _mm512_unpackhi_ps(a, b);
}

LS_INLINE void store_past_caches(float *cells, floats value) {
    _mm512_stream_ps(cells, value);
}

LS_INLINE void fence_stores(void) {
    _mm_sfence();
}

LS_INLINE floats fused(floats a, floats b, floats c) {
    return _mm512_fmadd_ps(a, b, c);
}

LS_INLINE bool all_agree(floats a, floats b, words value, int32_t limit) {
    __mmask16 is_below = _mm512_cmplt_epi32_mask((__m512i)value, _mm512_set1_epi32(limit));
    __mmask16 agrees = _mm512_mask_cmp_ps_mask(is_below, a, b, _CMP_EQ_OQ);
    return _mm512_kortestc(agrees, agrees);
}

LS_INLINE floats look_up_wide(const float table[32], words index) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), (__m512i)index,
                                  _mm512_loadu_ps(table + 16));
}

LS_INLINE floats scaled(floats a, floats b) {
    return _mm512_scalef_ps(a, b);
}

LS_INLINE bool all_agree_and_are_plain(floats a, floats b, floats value) {
    return _mm512_kortestz(_mm512_cmp_ps_mask(a, b, _CMP_NEQ_UQ),
                           _mm512_fpclass_ps_mask(value, 0xff));
}
