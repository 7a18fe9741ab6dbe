/* The plan of a matmul, or of the convolution that is one. */
#pragma once

#include "lib/fast/plan.h"

/* A right side whose terms and columns each run over several axes, as the windows of a convolution
 * do. Both are the left side of their plan. */
typedef struct ls_unfolding {
    ls_plan terms, columns;
} ls_unfolding;

typedef struct ls_product {
    ls_plan matrices; /* where each pair of matrices, and its result, starts */
    int64_t rows, columns, terms;
    int64_t left_row_stride, left_term_stride;
    int64_t right_term_stride, right_column_stride;
    const ls_unfolding *unfolding; /* Unless it is NULL, this replaces the right side's strides. */
} ls_product;

/* Plans a matmul. The result must not be empty. */
ls_product ls_product_of(const ls_view *left, const ls_view *right, const ls_shape *result);

/* Plans the matmul of [groups,rows,terms] with non-empty windows, which are
 * [batch,channels,window...,places...], without making a matrix of them. It fills in `unfolding`,
 * which must outlive the plan. */
ls_product ls_product_of_windows(const ls_view *weights, const ls_view *windows,
                                 const ls_shape *result, ls_unfolding *unfolding);

/* Lists where `count` terms, from `first` on, start in a matrix of the right side. */
void ls_offsets_of_terms(const ls_product *product, int64_t first, int count, int64_t *offsets);
