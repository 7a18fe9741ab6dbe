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

/* Transposes LANES rows of four cells into four rows of one vector each. */
LS_INLINE void transpose_quads(float *to, int64_t to_stride, const float *from, int64_t stride) {
    floats rows[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        rows[i] = load_quads(from + i * stride, 4 * stride);
    floats low[] = {zip_low(rows[0], rows[2]), zip_low(rows[1], rows[3])};
    floats high[] = {zip_high(rows[0], rows[2]), zip_high(rows[1], rows[3])};
    store(to, zip_low(low[0], low[1]));
    store(to += to_stride, zip_high(low[0], low[1]));
    store(to += to_stride, zip_low(high[0], high[1]));
    store(to + to_stride, zip_high(high[0], high[1]));
}

/* Transposes through a tile, since rows that are a power of two apart would evict each other from
 * the cache before they were complete. */
static void transpose(const ls_rows *rows) {
    alignas(64) float tile[LS_TRANSPOSED_EDGE * LS_TRANSPOSED_EDGE];
    ls_rows all = *rows;
    if (all.count < LANES || all.length < 4) {
        for (int64_t column = 0; column < all.length; column++)
            for (int64_t row = 0; row < all.count; row++)
                all.to[column * all.to_stride + row] = all.from[row * all.from_stride + column];
        return;
    }
    for (int64_t next_row = 0; next_row < all.count; next_row += LANES) {
        int64_t row = next_row < all.count - LANES ? next_row : all.count - LANES;
        for (int64_t next = 0; next < all.length; next += 4) {
            int64_t column = next < all.length - 4 ? next : all.length - 4;
            transpose_quads(tile + column * LS_TRANSPOSED_EDGE + row, LS_TRANSPOSED_EDGE,
                            all.from + row * all.from_stride + column, all.from_stride);
        }
    }
    copy_rows(&(ls_rows){all.to, tile, all.to_stride, LS_TRANSPOSED_EDGE, all.length, all.count});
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
