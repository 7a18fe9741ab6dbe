/* Moving cells in vectors. */
#pragma once

#include "lib/fast/kernels/vector.h"

#include <stdalign.h>

static void gather_windows(float *restrict tile, const float *from, const ls_pattern *pattern) {
    const int32_t *window = pattern->windows;
    const float *lanes = (const float *)pattern->lanes;
#pragma GCC unroll 4
    for (int64_t done = 0, count = pattern->count; done < count; done += LANES)
        store(tile + done, pick_lanes(load(from + *window++), (words)load(lanes + done)));
}

/* The last vector of a row overlaps the one before it. */
LS_INLINE void copy_row(float *to, const float *from, int64_t length) {
    if (length < LANES) {
        store_some(to, load_some(from, (int)length), (int)length);
        return;
    }
    for (int64_t done = 0; done < length - LANES; done += LANES)
        store(to + done, load(from + done));
    store(to + length - LANES, load(from + length - LANES));
}

static void copy_rows(const ls_rows *rows) {
    ls_rows all = *rows;
    for (int64_t row = 0; row < all.count; row++)
        copy_row(all.to + row * all.to_stride, all.from + row * all.from_stride, all.length);
}

/* Transposes up to LANES rows of up to one vector each. Each cache line is read and written in one
 * go, since rows that are a power of two apart evict each other from the cache. */
LS_INLINE void transpose_square(ls_rows square) {
    enum {
        QUADS = LANES / 4
    };
    // Each four lanes of columns[c][q] have column c of their own four, from rows 4 q to 4 q + 3.
    floats columns[4][QUADS];
#pragma GCC unroll 4
    for (int q = 0; q < QUADS; q++) {
        floats rows[4];
#pragma GCC unroll 4
        for (int i = 0, row = 4 * q; i < 4; i++, row++)
            rows[i] = row < square.count ? load_up_to(square.from + row * square.from_stride, 0,
                                                      (int)square.length)
                                         : splat(0.0F);
        floats low[] = {zip_low(rows[0], rows[2]), zip_low(rows[1], rows[3])};
        floats high[] = {zip_high(rows[0], rows[2]), zip_high(rows[1], rows[3])};
        columns[0][q] = zip_low(low[0], low[1]);
        columns[1][q] = zip_high(low[0], low[1]);
        columns[2][q] = zip_low(high[0], high[1]);
        columns[3][q] = zip_high(high[0], high[1]);
    }
#pragma GCC unroll 4
    for (int c = 0; c < 4; c++) {
        floats *parts = columns[c];
#if VECTOR_BYTES > 16
#pragma GCC unroll 2
        for (int round = 1; round < QUADS; round *= 2) {
            floats dealt[QUADS];
#pragma GCC unroll 2
            for (int q = 0; q < QUADS; q += 2) {
                dealt[q / 2] = even_quads(parts[q], parts[q + 1]);
                dealt[(QUADS + q) / 2] = odd_quads(parts[q], parts[q + 1]);
            }
#pragma GCC unroll 4
            for (int q = 0; q < QUADS; q++)
                parts[q] = dealt[q];
        }
#endif
#pragma GCC unroll 4
        for (int q = 0, column = c; q < QUADS; q++, column += 4)
            if (column < square.length)
                store_up_to(square.to + column * square.to_stride, parts[q], (int)square.count);
    }
}

/* Inlined in a loop, either would have more addresses to keep than there are registers. */
static __attribute__((noinline)) void transpose_whole(float *to, const float *from,
                                                      int64_t to_stride, int64_t from_stride) {
    transpose_square((ls_rows){to, from, to_stride, from_stride, LANES, LANES});
}

static __attribute__((noinline)) void transpose_part(const ls_rows *part) {
    transpose_square(*part);
}

static void transpose_squares(const ls_rows *rows) {
    ls_rows all = *rows;
    for (int64_t row = 0; row < all.count; row += LANES) {
        for (int64_t column = 0; column < all.length; column += LANES) {
            float *to = all.to + column * all.to_stride + row;
            const float *from = all.from + row * all.from_stride + column;
            int64_t count = all.count - row < LANES ? all.count - row : LANES;
            int64_t length = all.length - column < LANES ? all.length - column : LANES;
            if (count == LANES && length == LANES)
                transpose_whole(to, from, all.to_stride, all.from_stride);
            else
                transpose_part(&(ls_rows){to, from, all.to_stride, all.from_stride, count, length});
        }
    }
}

/* Memory is written far faster in long runs, so rows that lie apart go through a tile. */
static void transpose(const ls_rows *rows) {
    enum {
        WIDTH = LS_TRANSPOSED_ROWS + LS_LINE_CELLS /* no power of two, to spread over the cache */
    };
    if (rows->to_stride <= WIDTH) {
        transpose_squares(rows);
        return;
    }
    alignas(64) float tile[LS_TRANSPOSED_COLUMNS * WIDTH];
    transpose_squares(
        &(ls_rows){tile, rows->from, WIDTH, rows->from_stride, rows->count, rows->length});
    copy_rows(&(ls_rows){rows->to, tile, rows->to_stride, WIDTH, rows->length, rows->count});
}

static void stream(float *to, const float *from, int64_t count) {
    int64_t done = (int64_t)(-(uintptr_t)to % VECTOR_BYTES / sizeof *to);
    done = done < count ? done : count;
    if (done > 0)
        copy_row(to, from, done);
    for (; done + LANES <= count; done += LANES)
        store_past_caches(to + done, load(from + done));
    if (done < count)
        copy_row(to + done, from + done, count - done);
}

static void end_streaming(void) {
    fence_stores();
}
