/* Packing a panel: some columns of a matmul's right side, as dense rows of whole vectors. */
#pragma once

#include "lib/fast/kernels/moves.h"
#include "lib/fast/kernels/tiles.h"

/* Packs LANES columns whose terms are neighbours, as those of a linear layer's weight are. The
 * processor cannot follow so many streams, so the next panel's terms are prefetched. */
LS_INLINE void pack_transposed(float *panel, int64_t width, const float *right,
                               int64_t column_stride, int terms) {
    if (terms < LANES) {
        transpose_part(&(ls_rows){panel, right, width, column_stride, LANES, terms});
        return;
    }
    for (int next = 0; next < terms; next += LANES) {
        int term = next < terms - LANES ? next : terms - LANES;
        transpose_whole(panel + term * width, right + term, width, column_stride);
#pragma GCC unroll 16
        for (int column = 0; column < LANES; column++)
            ls_prefetch(right + column * column_stride, terms + next);
    }
}

static void pack_panel(float *panel, const float *right, int64_t term_stride, int64_t column_stride,
                       int terms, int columns) {
    int64_t width = (int64_t)vectors_for(columns) * LANES;
    int first = 0;
    if (term_stride == 1 && column_stride != 1)
        for (; first + LANES <= columns; first += LANES)
            pack_transposed(panel + first, width, right + first * column_stride, column_stride,
                            terms);
    for (int term = 0; first < width && term < terms; term++, panel += width) {
        const float *row = right + term * term_stride;
        for (int column = first; column < width; column += LANES)
            store(panel + column,
                  column < columns
                      ? load_spaced(row + column * column_stride, column_stride,
                                    columns - column < LANES ? columns - column : LANES)
                      : splat(0.0F));
    }
}

/* Each piece is stored as a whole vector, whose spare lanes the next piece overwrites. */
LS_INLINE void pack_pieces(float *panel, const ls_windows *given, int64_t stride) {
    ls_windows w = *given;
    int width = vectors_for(w.columns) * LANES;
    for (int term = 0; term < w.terms; term++, panel += width) {
        const float *from = w.cells + w.offsets[term];
        int column = 0;
        for (const ls_piece *piece = w.pieces; column < w.columns; column += piece++->count)
            store(panel + column, load_spaced(from + piece->offset, stride, piece->count));
        for (; column < width; column += LANES)
            store(panel + column, splat(0.0F));
    }
}

static void pack_windows(float *panel, const ls_windows *windows) {
    if (windows->stride == 1)
        pack_pieces(panel, windows, 1);
    else
        pack_pieces(panel, windows, windows->stride);
}
