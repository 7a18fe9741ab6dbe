/* A word is a cell's 32 bits. */
#pragma once

#include <float.h>
#include <stdint.h>
#include <string.h>

/* The CMake build overrides flags that break IEEE arithmetic. These checks guard other builds. */
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || FLT_EVAL_METHOD != 0 ||                      \
    (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#error "Lockstep needs IEEE 754 arithmetic, rounded at every step: no -ffast-math, no x87"
#endif
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__FP_FAST_FMAF) && !defined(__STRICT_ANSI__)
#error "Lockstep needs -std=c11: in its GNU dialects, gcc contracts multiply-adds"
#endif

#define LS_WORD_SIGN 0x80000000U
#define LS_WORD_ONE 0x3f800000U
#define LS_WORD_INFINITY 0x7f800000U
#define LS_WORD_NAN 0x7fc00000U /* the one NaN that arithmetic yields */

static inline uint32_t ls_word_of(float cell) {
    uint32_t word;
    memcpy(&word, &cell, sizeof word);
    return word;
}

static inline float ls_cell_of(uint32_t word) {
    float cell;
    memcpy(&cell, &word, sizeof cell);
    return cell;
}
