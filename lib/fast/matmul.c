#include "lib/fast/matmul.h"

#include "lib/fast/build.h"
#include "lib/fast/one_row.h"
#include "lib/fast/walk.h"

#include <stdalign.h>
#include <string.h>

enum {
    /* The cost of packing a panel is spread over a band of rows: at most so many, and no fewer
     * merely to feed another thread. */
    MOST_BAND_ROWS = 264,
    LEAST_BAND_ROWS = 24,
    BLOCKS_OF_A_THREAD = 8, /* With this many, one more or fewer hardly matters. */
    PANEL_TERMS = 128,      /* Few enough that a panel stays in the first-level cache. */
    TERMS_OF_A_CELL = 8     /* This many terms cost as much as one cell of an elementwise op. */
};

typedef struct job {
    const ls_product *product;
    const ls_kernels *kernels;
    int64_t panels, bands; /* The number of blocks across one result matrix, and down it. */
    int64_t band_rows;
    float *out;
    const float *left, *right;
} job;

/* Cuts these columns of the windows into pieces. */
static void list_pieces(const job *j, int64_t first, int64_t count, ls_piece *pieces) {
    ls_walk walk = ls_walk_from(&j->product->unfolding->columns, first);
    for (; count > 0; count -= pieces++->count) {
        *pieces = (ls_piece){walk.offsets[LS_LEFT],
                             (int)ls_walk_stretch(&walk, ls_at_most(count, j->kernels->lanes))};
        ls_walk_advance(&walk, pieces->count);
    }
}

static void pack_windows(const job *j, float *panel, const float *right, const ls_block *block,
                         int64_t term, int64_t column) {
    int64_t offsets[PANEL_TERMS];
    ls_piece pieces[LS_MOST_PANEL_COLUMNS];
    ls_offsets_of_terms(j->product, term, block->terms, offsets);
    list_pieces(j, column, block->columns, pieces);
    j->kernels->pack_windows(panel,
                             &(ls_windows){right, offsets, pieces,
                                           j->product->unfolding->columns.rows[0].strides[LS_LEFT],
                                           block->terms, block->columns});
}

static void run_block(const job *j, const int64_t *offsets, int64_t row, int64_t column) {
    alignas(64) float panel[PANEL_TERMS * LS_MOST_PANEL_COLUMNS + LS_MOST_LANES];
    const ls_product *p = j->product;
    ls_block block = {.out = j->out + offsets[LS_OUT] + row * p->columns + column,
                      .out_stride = p->columns,
                      .row_stride = p->left_row_stride,
                      .term_stride = p->left_term_stride,
                      .panel = panel,
                      .rows = (int)ls_at_most(p->rows - row, j->band_rows),
                      .columns = (int)ls_at_most(p->columns - column, j->kernels->panel_columns)};
    const float *left = j->left + offsets[LS_LEFT] + row * p->left_row_stride;
    const float *right = j->right + offsets[LS_RIGHT] + column * p->right_column_stride;
    for (int64_t term = 0; term < p->terms; term += PANEL_TERMS) {
        block.terms = (int)ls_at_most(p->terms - term, PANEL_TERMS);
        block.left = left + term * p->left_term_stride;
        block.continues = term > 0;
        if (p->unfolding)
            pack_windows(j, panel, right, &block, term, column);
        else
            j->kernels->pack_panel(panel, right + term * p->right_term_stride, p->right_term_stride,
                                   p->right_column_stride, block.terms, block.columns);
        j->kernels->multiply_block(&block);
    }
}

static void run_blocks(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    for (int64_t block = first; block < first + length; block++) {
        ls_walk walk = ls_walk_from(&j->product->matrices, block / j->panels / j->bands);
        run_block(j, walk.offsets, block / j->panels % j->bands * j->band_rows,
                  block % j->panels * j->kernels->panel_columns);
    }
}

/* Bands are of equal height, in whole tiles. If the blocks are few, each thread gets as many. */
static int64_t rows_of_a_band(int64_t rows, int64_t blocks_of_a_band, int threads) {
    int64_t bands = (rows - 1) / MOST_BAND_ROWS + 1;
    int64_t even = ((bands - 1) / threads + 1) * threads;
    if (blocks_of_a_band * bands < (int64_t)BLOCKS_OF_A_THREAD * threads &&
        rows / even >= LEAST_BAND_ROWS)
        bands = even;
    return ((rows - 1) / bands / LS_TILE_ROWS + 1) * LS_TILE_ROWS;
}

void ls_matmul_run(const ls_product *product, float *out, const float *left, const float *right,
                   const ls_machine *machine) {
    int64_t matrices = product->matrices.count;
    if (product->terms == 0) {
        memset(out, 0, (size_t)(matrices * product->rows * product->columns) * sizeof *out);
        return;
    }
    if (ls_is_one_row(product)) {
        ls_one_row_run(product, out, left, right, machine);
        return;
    }
    int width = machine->kernels->panel_columns;
    job j = {product,    machine->kernels, (product->columns - 1) / width + 1,
             .out = out, .left = left,     .right = right};
    j.band_rows = rows_of_a_band(product->rows, matrices * j.panels, machine->threads);
    j.bands = (product->rows - 1) / j.band_rows + 1;
    int64_t work = j.band_rows * width * product->terms;
    ls_machine for_blocks = ls_machine_weighted(machine, work / TERMS_OF_A_CELL + 1);
    ls_build(matrices * j.bands * j.panels, &for_blocks, run_blocks, &j);
}
