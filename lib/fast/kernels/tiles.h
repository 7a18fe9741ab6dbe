/* matmul on vectors: a tile of the result stays in registers while its terms go by. */
#pragma once

#include "lib/fast/kernels/vector.h"

/* With a row of the panel, a factor and a product, a tile just fills the registers. */
enum {
    TILE_VECTORS = VECTOR_BYTES == 64 ? 4 : 2,
    PANEL_COLUMNS = TILE_VECTORS * LANES,
};

/* Returns the number of vectors in a row of a tile. A vector that lies partly or wholly past the
 * last column is still computed. */
LS_INLINE int vectors_for(int columns) {
    return columns <= LANES ? 1 : TILE_VECTORS;
}

/* A NaN stays a NaN from term to term, so it is made canonical only when it is stored. */
LS_INLINE void multiply_tile(const ls_block *block, int first_row, int rows, int vectors) {
    float *out = block->out + first_row * block->out_stride;
    const float *left = block->left + first_row * block->row_stride;
    const float *panel = block->panel;
    floats sums[LS_TILE_ROWS][TILE_VECTORS];
#pragma GCC unroll 6
    for (int row = 0; row < rows; row++)
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++)
            sums[row][v] = load_up_to(out + row * block->out_stride, v * LANES,
                                      block->continues ? block->columns : 0);

    for (int term = 0; term < block->terms; term++, panel += (ptrdiff_t)vectors * LANES) {
#pragma GCC unroll 6
        for (int row = 0; row < rows; row++) {
            floats factor = splat(left[row * block->row_stride + term * block->term_stride]);
#pragma GCC unroll 4
            for (int v = 0; v < vectors; v++)
                sums[row][v] += factor * load(panel + (ptrdiff_t)v * LANES);
        }
    }

#pragma GCC unroll 6
    for (int row = 0; row < rows; row++) {
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) {
            int column = v * LANES;
            if (block->columns - column >= LANES)
                store(out + row * block->out_stride + column, settle(sums[row][v]));
            else if (block->columns > column)
                store_some(out + row * block->out_stride + column, settle(sums[row][v]),
                           block->columns - column);
        }
    }
}

LS_INLINE void multiply_rows(const ls_block *block, int vectors) {
    int row = 0;
    for (; row + LS_TILE_ROWS <= block->rows; row += LS_TILE_ROWS)
        multiply_tile(block, row, LS_TILE_ROWS, vectors);
    for (; row + 2 <= block->rows; row += 2)
        multiply_tile(block, row, 2, vectors);
    if (row < block->rows)
        multiply_tile(block, row, 1, vectors);
}

static void multiply_block(const ls_block *block) {
    if (vectors_for(block->columns) == 1)
        multiply_rows(block, 1);
    else
        multiply_rows(block, TILE_VECTORS);
}
