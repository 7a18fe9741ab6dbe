/* A matmul of one row, on vectors. Each cell of the right side is used once, so it is read where it
 * lies, and no panel is packed. */
#pragma once

#include "lib/fast/kernels/vector.h"

enum {
    SUMS_ABREAST = 4, /* Enough to hide the latency of an addition. */
    AHEAD_CELLS = 256,
};

/* Computes `abreast` vectors of `count` cells. They start `in_step` and `out_step` apart. */
LS_INLINE void add_terms(const ls_stencil *s, int64_t stride, int64_t line, int64_t column,
                         int count, int abreast, int64_t in_step, int64_t out_step) {
    const float *cells = s->cells + line * s->line_stride + column * stride;
    float *out = s->out + line * s->length + column;
    floats sums[SUMS_ABREAST];
#pragma GCC unroll 4
    for (int i = 0; i < abreast; i++)
        sums[i] = s->continues ? load_spaced(out + i * out_step, 1, count) : splat(0.0F);
    for (int term = 0; term < s->terms; term++) {
        floats weight = splat(s->weights[term * s->weight_stride]);
#pragma GCC unroll 4
        for (int i = 0; i < abreast; i++)
            sums[i] += weight * load_spaced(cells + s->offsets[term] + i * in_step, stride, count);
    }
#pragma GCC unroll 4
    for (int i = 0; i < abreast; i++)
        store_up_to(out + i * out_step, settle(sums[i]), count);
}

LS_INLINE void add_lines(const ls_stencil *s, int64_t stride, int64_t line, int64_t column,
                         int lines) {
    for (; column + LANES <= s->length; column += LANES)
        add_terms(s, stride, line, column, LANES, lines, s->line_stride, s->length);
    if (column < s->length)
        add_terms(s, stride, line, column, (int)(s->length - column), lines, s->line_stride,
                  s->length);
}

LS_INLINE void prefetch_terms(const ls_stencil *s, int64_t first, int64_t count) {
    for (int term = 0; term < s->terms; term++)
#pragma GCC unroll 8
        for (int64_t cell = 0; cell < count; cell += LS_LINE_CELLS)
            ls_prefetch(s->cells + s->offsets[term] + first, AHEAD_CELLS + cell);
}

/* Takes several lines at once while there are enough, and then several vectors of one line. */
LS_INLINE void run_stencil(const ls_stencil *s, int64_t stride) {
    const int64_t span = (int64_t)SUMS_ABREAST * LANES;
    int64_t line = 0;
    for (; line + SUMS_ABREAST <= s->lines; line += SUMS_ABREAST)
        add_lines(s, stride, line, 0, SUMS_ABREAST);
    for (; line < s->lines; line++) {
        int64_t column = 0;
        for (; column + span <= s->length; column += span) {
            if (s->prefetches)
                prefetch_terms(s, line * s->line_stride + column * stride, span * stride);
            add_terms(s, stride, line, column, LANES, SUMS_ABREAST, LANES * stride, LANES);
        }
        add_lines(s, stride, line, column, 1);
    }
}

static void apply_stencil(const ls_stencil *given) {
    ls_stencil s = *given; // so that the compiler need not assume that the stores change it
    if (s.stride == 1)
        run_stencil(&s, 1);
    else
        run_stencil(&s, 2);
}
