/* The vectors of the instruction set that is being compiled for, and the few operations that
 * vector extensions cannot spell. An instruction set's header gives:
 *
 *   OF_ISA                   its own form of a name
 *   load_some, store_some    the first 1 to LANES - 1 lanes, touching no other cell
 *   widen_low, widen_high    half of the lanes as doubles
 *   load_widened             LANES / 2 cells as doubles
 *   narrow                   two such halves, rounded to floats
 *   multiply_add             a * b + c, fused or not
 *   square_root              correctly rounded
 *   lesser, greater          a < b ? a : b, and a > b ? a : b
 *   exchange_lanes           gives lane i the value of lane i ^ distance, for a power of two
 *   pick_lanes               gives lane i the value of the lane that lane i of an index names
 *   even_lanes               a0 a2 and so on, and then b0 b2 and so on
 *   zip_low, zip_high        in each four lanes: a0 b0 a1 b1, and a2 b2 a3 b3
 *   store_past_caches        to an aligned address; fence_stores then orders such stores
 *   choose                   each lane from one of two vectors, by a comparison's mask
 *   lane_numbers             0, 1, 2 and so on
 *   differ                   whether any lane of two vectors is another word
 *
 * and, if a vector has more than four lanes:
 *
 *   even_quads, odd_quads    every other group of four lanes of a, and then of b
 *
 * and, if it defines HAS_FMA:
 *
 *   fused                    a * b + c in floats, rounded once
 *   all_agree                whether a == b and value < limit in each lane
 *   look_up                  the entry of a table of eight that each lane's last three bits name
 *
 * and, if it defines HAS_WIDE_TABLES:
 *
 *   look_up_wide             the same for a table of 32, and five bits
 *   scaled                   a * 2^floor(b)
 *   all_agree_and_are_plain  whether a == b and the value is a positive normal number in each lane
 */
#pragma once

#include "lib/fast/kernels/kernel.h"

#if defined(LS_KERNELS_AVX512)
#define VECTOR_BYTES 64
#elif defined(LS_KERNELS_AVX2)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

enum {
    LANES = VECTOR_BYTES / sizeof(float),
};

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t words __attribute__((vector_size(VECTOR_BYTES))); /* also a comparison's mask */
typedef uint32_t unsigned_words __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t double_words __attribute__((vector_size(VECTOR_BYTES)));

#if defined(LS_KERNELS_AVX512)
#include "lib/fast/kernels/vector_avx512.inc"
#elif defined(LS_KERNELS_AVX2)
#include "lib/fast/kernels/vector_avx2.inc"
#elif defined(__aarch64__)
#include "lib/fast/kernels/vector_neon.inc"
#else
#include "lib/fast/kernels/vector_portable.inc"
#endif

#include "lib/tensor/word.h"

typedef floats unaligned_floats __attribute__((aligned(sizeof(float)), may_alias));

LS_INLINE floats load(const float *cells) {
    return *(const unaligned_floats *)cells;
}

LS_INLINE void store(float *cells, floats value) {
    *(unaligned_floats *)cells = value;
}

/* Splats as an integer, so that -0 and a signalling NaN keep their bits. */
LS_INLINE floats splat_word(uint32_t word) {
    return (floats)((words){0} + (int32_t)word);
}

LS_INLINE floats splat(float cell) {
    return splat_word(ls_word_of(cell));
}

/* Loads the cells from `first` on that lie before `end`, and gives the other lanes +0. */
LS_INLINE floats load_up_to(const float *cells, int first, int end) {
    if (end - first >= LANES)
        return load(cells + first);
    return end > first ? load_some(cells + first, end - first) : splat(0.0F);
}

/* Stores the first 1 to LANES lanes. */
LS_INLINE void store_up_to(float *cells, floats value, int count) {
    if (count == LANES)
        store(cells, value);
    else
        store_some(cells, value, count);
}

/* Loads 1 to LANES cells that lie `stride` apart. It reads nothing past the last. */
LS_INLINE floats load_spaced(const float *cells, int64_t stride, int count) {
    if (stride == 1)
        return count == LANES ? load(cells) : load_some(cells, count);
    if (stride == 2)
        return even_lanes(load_up_to(cells, 0, 2 * count - 1),
                          load_up_to(cells, LANES, 2 * count - 1));
    float lanes[LANES] = {0};
    for (int lane = 0; lane < count; lane++)
        lanes[lane] = cells[lane * stride];
    return load(lanes);
}

LS_INLINE doubles splat_double(double value) {
    return value - (doubles){0};
}

LS_INLINE floats magnitude(floats value) {
    return (floats)((words)value & INT32_MAX);
}

LS_INLINE words is_number(floats value) {
    return value == value; // NOLINT(misc-redundant-expression)
}

/* Replaces every NaN with the canonical NaN, LS_WORD_NAN. */
LS_INLINE floats settle(floats value) {
    return choose(is_number(value), value, splat_word(LS_WORD_NAN));
}
