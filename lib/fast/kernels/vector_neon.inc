/* AArch64's part of vector.h. Every such CPU has NEON, so it is the baseline there. */
#include <arm_neon.h>

#define OF_ISA(name) name##_portable
#define HAS_FMA

LS_INLINE words lane_numbers(void) {
    return (words){0, 1, 2, 3};
}

LS_INLINE floats load_some(const float *cells, int count) {
    float32x4_t first = vld1q_lane_f32(cells, vdupq_n_f32(0), 0);
    float32x4_t two = count > 1 ? vld1q_lane_f32(cells + 1, first, 1) : first;
    return count > 2 ? vld1q_lane_f32(cells + 2, two, 2) : two;
}

LS_INLINE void store_some(float *cells, floats value, int count) {
    vst1q_lane_f32(cells, value, 0);
    if (count > 1)
        vst1q_lane_f32(cells + 1, value, 1);
    if (count > 2)
        vst1q_lane_f32(cells + 2, value, 2);
}

LS_INLINE doubles widen_low(floats value) {
    return vcvt_f64_f32(vget_low_f32(value));
}

LS_INLINE doubles widen_high(floats value) {
    return vcvt_high_f64_f32(value);
}

LS_INLINE doubles load_widened(const float *cells) {
    return vcvt_f64_f32(vld1_f32(cells));
}

LS_INLINE floats narrow(doubles low, doubles high) {
    return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}

LS_INLINE doubles multiply_add(doubles a, doubles b, doubles c) {
    return vfmaq_f64(c, a, b);
}

LS_INLINE floats fused(floats a, floats b, floats c) {
    return vfmaq_f32(c, a, b);
}

LS_INLINE bool all_lanes(words mask) {
    return vminvq_u32((uint32x4_t)mask) != 0;
}

LS_INLINE bool differ(floats a, floats b) {
    return !all_lanes((words)a == (words)b);
}

LS_INLINE bool all_agree(floats a, floats b, words value, int32_t limit) {
    return all_lanes((a == b) & (value < limit));
}

LS_INLINE floats square_root(floats value) {
    return vsqrtq_f32(value);
}

LS_INLINE floats choose(words mask, floats if_set, floats if_clear) {
    return vbslq_f32((uint32x4_t)mask, if_set, if_clear);
}

/* NEON's own minimum and maximum treat NaN and signed zeros differently from `a < b ? a : b`. */
LS_INLINE floats lesser(floats a, floats b) {
    return choose(a < b, a, b);
}

LS_INLINE floats greater(floats a, floats b) {
    return choose(a > b, a, b);
}

LS_INLINE uint8x16_t bytes_of_lanes(words index) {
    return (uint8x16_t)(index * 0x04040404 + 0x03020100);
}

LS_INLINE floats pick_lanes(floats value, words index) {
    return (floats)vqtbl1q_u8((uint8x16_t)value, bytes_of_lanes(index));
}

LS_INLINE floats exchange_lanes(floats value, int distance) {
    return distance == 1 ? vrev64q_f32(value) : vextq_f32(value, value, 2);
}

LS_INLINE floats look_up(const float table[8], words index) {
    return (floats)vqtbl2q_u8(vld1q_u8_x2((const uint8_t *)table), bytes_of_lanes(index & 7));
}

LS_INLINE floats even_lanes(floats a, floats b) {
    return vuzp1q_f32(a, b);
}

LS_INLINE floats zip_low(floats a, floats b) {
    return vzip1q_f32(a, b);
}

LS_INLINE floats zip_high(floats a, floats b) {
    return vzip2q_f32(a, b);
}

/* A plain store will do: AArch64 cores detect by themselves that whole cache lines are being
 * written in sequence. */
LS_INLINE void store_past_caches(float *cells, floats value) {
    vst1q_f32(cells, value);
}

LS_INLINE void fence_stores(void) {}
