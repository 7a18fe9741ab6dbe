/* The inner loops. Each instruction set fills in a table of them. They touch no cell beyond those
 * that they are given, and need the floating-point control register at its default. */
#pragma once

#include "lib/ir/attrs.h"

#define LS_INLINE static inline __attribute__((always_inline))

typedef struct ls_row {
    float *out; /* may be `left` or `right` exactly, but overlaps neither in any other way */
    const float *left;
    const float *right;
    int64_t length;
    bool left_repeats; /* the operand is one cell, used all along the row */
    bool right_repeats;
    const ls_attrs *attrs;
} ls_row;

/* Computes one row of an elementwise op. */
typedef void ls_kernel(const ls_row *row);

typedef enum ls_fold {
    LS_FOLD_SUM,
    LS_FOLD_MAX,
    LS_FOLD_MIN,
    LS_FOLDS,
} ls_fold;

enum {
    LS_ALONG_TERMS = 1024, /* the most terms of a line that one call may fold */
    LS_ACROSS_TERMS = 64,
    LS_FOLD_DEPTH = LS_ALONG_TERMS / 4 + 16, /* the most additions that a term then goes through */
    LS_MOST_PANEL_COLUMNS = 64,
};

/* Some terms, folded. */
typedef struct ls_part {
    double value; /* their sum, or the extreme one; any NaN for a NaN */
    float size;   /* of a sum: the sum of the magnitudes */
    float finest; /* of a sum: just below the least magnitude that is not zero, or infinity */
} ls_part;

/* Folds `count` > 0 neighbouring terms. */
typedef ls_part ls_fold_along(const float *terms, int count);

/* Folds `count` > 0 terms, `stride` apart, of each of `lines` lines whose starts are neighbours. */
typedef void ls_fold_across(const float *terms, int64_t stride, int count, int lines,
                            ls_part *parts);

/* Some rows of a matrix times a panel of up to `panel_columns` columns of another. */
typedef struct ls_block {
    float *out;
    const float *left;
    const float *panel;
    int64_t out_stride, row_stride, term_stride;
    int rows, columns, terms;
    bool continues; /* from the sums in `out`, and not from +0 */
} ls_block;

typedef struct ls_kernels {
    ls_kernel *of[LS_OP_TOTAL]; /* NULL for an op that is not elementwise */
    ls_fold_along *along[LS_FOLDS];
    ls_fold_across *across[LS_FOLDS];
    int panel_columns;
    void (*pack_panel)(float *panel, const float *right, int64_t term_stride, int64_t column_stride,
                       int terms, int columns);
    void (*multiply_block)(const ls_block *block);
} ls_kernels;

extern const ls_kernels ls_kernels_portable;
extern const ls_kernels ls_kernels_avx2;
extern const ls_kernels ls_kernels_avx512;
