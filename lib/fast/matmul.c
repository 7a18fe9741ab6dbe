#include "lib/fast/matmul.h"

#include "lib/fast/build.h"
#include "lib/fast/walk.h"

#include <stdalign.h>
#include <string.h>

enum {
    BLOCK_ROWS = 192,   /* The cost of packing a panel is spread over this many rows. */
    PANEL_TERMS = 128,  /* Few enough that a panel stays in the first-level cache. */
    TERMS_OF_A_CELL = 8 /* This many terms cost as much as one cell of an elementwise op. */
};

/* Takes the last axis off a view. */
static void pop_axis(ls_view *view, int64_t *extent, int64_t *stride) {
    view->shape.rank--;
    *extent = view->shape.extents[view->shape.rank];
    *stride = view->strides[view->shape.rank];
}

ls_product ls_product_of(const ls_view *left, const ls_view *right, const ls_shape *result) {
    ls_product p = {.rows = 1, .columns = 1};
    ls_view a = *left;
    ls_view b = *right;
    pop_axis(&a, &p.terms, &p.left_term_stride);
    if (left->shape.rank > 1)
        pop_axis(&a, &p.rows, &p.left_row_stride);
    if (right->shape.rank > 1)
        pop_axis(&b, &p.columns, &p.right_column_stride);
    pop_axis(&b, &p.terms, &p.right_term_stride);

    ls_view out = ls_view_dense(result);
    out.shape.rank = a.shape.rank > b.shape.rank ? a.shape.rank : b.shape.rank;
    a = ls_view_broadcast(&a, &out.shape);
    b = ls_view_broadcast(&b, &out.shape);
    p.matrices = ls_plan_for(&out, &a, &b);
    return p;
}

/* Plans a row-major visit of the axes from `first` up to `end`. */
static ls_plan plan_of_axes(const ls_view *view, int first, int end) {
    ls_view part = *view;
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (axis < first || axis >= end)
            part.shape.extents[axis] = 1;
    ls_view order = ls_view_dense(&part.shape);
    return ls_plan_for(&order, &part, NULL);
}

ls_product ls_product_of_windows(const ls_view *weights, const ls_view *windows,
                                 const ls_shape *result, ls_unfolding *unfolding) {
    int64_t groups = weights->shape.extents[0];
    int first_place = 1 + windows->shape.rank / 2;
    ls_view group = *windows;
    group.shape.extents[1] /= groups;
    *unfolding = (ls_unfolding){plan_of_axes(&group, 1, first_place),
                                plan_of_axes(&group, first_place, group.shape.rank)};
    ls_view matrices = {
        {4, {group.shape.extents[0], groups, unfolding->terms.count, unfolding->columns.count}},
        {group.strides[0], group.strides[1] * group.shape.extents[1]}};
    ls_product product = ls_product_of(weights, &matrices, result);
    product.unfolding = unfolding;
    return product;
}

/* Copies the block's part of the window matrix, which starts at this term and column, to a dense
 * one. Each term has the same stretches of evenly spaced columns. */
static void unfold_block(float *to, const float *right, const ls_unfolding *unfolding,
                         const ls_block *block, int64_t first_term, int64_t first_column) {
    int64_t stride = unfolding->columns.rows[0].strides[LS_LEFT];
    int64_t term_offsets[PANEL_TERMS];
    ls_walk terms = ls_walk_from(&unfolding->terms, first_term);
    for (int term = 0; term < block->terms; term++, ls_walk_advance(&terms, 1))
        term_offsets[term] = terms.offsets[LS_LEFT];
    ls_walk columns = ls_walk_from(&unfolding->columns, first_column);
    for (int64_t done = 0; done < block->columns;) {
        int64_t stretch = ls_walk_stretch(&columns, block->columns - done);
        const float *from = right + columns.offsets[LS_LEFT];
        for (int64_t term = 0; term < block->terms; term++) {
            float *row = to + term * block->columns + done;
            if (stride == 1)
                memcpy(row, from + term_offsets[term], (size_t)stretch * sizeof *row);
            else
                ls_copy_stretch(row, 1, from + term_offsets[term], stride, stretch);
        }
        ls_walk_advance(&columns, stretch);
        done += stretch;
    }
}

typedef struct job {
    const ls_product *product;
    const ls_kernels *kernels;
    int64_t panels, bands; /* The number of blocks across one result matrix, and down it. */
    float *out;
    const float *left, *right;
} job;

/* It is not inlined, so that a plain matmul needs no stack for it. */
static __attribute__((noinline)) void pack_windows(const job *j, float *panel, const float *right,
                                                   const ls_block *block, int64_t term,
                                                   int64_t column) {
    float unfolded[PANEL_TERMS * LS_MOST_PANEL_COLUMNS];
    unfold_block(unfolded, right, j->product->unfolding, block, term, column);
    j->kernels->pack_panel(panel, unfolded, block->columns, 1, block->terms, block->columns);
}

static void run_block(const job *j, const int64_t *offsets, int64_t row, int64_t column) {
    alignas(64) float panel[PANEL_TERMS * LS_MOST_PANEL_COLUMNS];
    const ls_product *p = j->product;
    ls_block block = {.out = j->out + offsets[LS_OUT] + row * p->columns + column,
                      .out_stride = p->columns,
                      .row_stride = p->left_row_stride,
                      .term_stride = p->left_term_stride,
                      .panel = panel,
                      .rows = (int)ls_at_most(p->rows - row, BLOCK_ROWS),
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
        run_block(j, walk.offsets, block / j->panels % j->bands * BLOCK_ROWS,
                  block % j->panels * j->kernels->panel_columns);
    }
}

void ls_matmul_run(const ls_product *product, float *out, const float *left, const float *right,
                   const ls_machine *machine) {
    int64_t matrices = product->matrices.count;
    if (product->terms == 0) {
        memset(out, 0, (size_t)(matrices * product->rows * product->columns) * sizeof *out);
        return;
    }
    int width = machine->kernels->panel_columns;
    job j = {product,
             machine->kernels,
             (product->columns - 1) / width + 1,
             (product->rows - 1) / BLOCK_ROWS + 1,
             out,
             left,
             right};
    int64_t work = ls_at_most(product->rows, BLOCK_ROWS) * width * product->terms;
    ls_machine for_blocks = ls_machine_weighted(machine, work / TERMS_OF_A_CELL + 1);
    ls_build(matrices * j.bands * j.panels, &for_blocks, run_blocks, &j);
}
