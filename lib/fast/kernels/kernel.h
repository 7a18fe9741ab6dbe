/* The inner loops. Each instruction set fills in a table of them. They touch no cell beyond those
 * that they are given, and need the floating-point control register at its default. */
#pragma once

#include "lib/ir/attrs.h"

#define LS_INLINE static inline __attribute__((always_inline))

/* Prefetches the cell `distance` past this one. Its address need not be valid. */
LS_INLINE void ls_prefetch(const float *cell, int64_t distance) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((void *)((uintptr_t)cell + (uintptr_t)distance * sizeof *cell));
}

typedef struct ls_row {
    float *out; /* may be `left` or `right` exactly, but overlaps neither in any other way */
    const float *left;
    const float *right;
    int64_t length;
    bool left_repeats; /* the operand is one cell, used all along the row */
    bool right_repeats;
    const ls_attrs *attrs;
    ls_op then;         /* The second op of a `raw_then` kernel: neg, abs or relu. */
    const float *third; /* Only a `where` has one. */
    bool third_repeats;
    /* What the caller will soon read and write, or NULL. A kernel that has much arithmetic to do
     * prefetches `length` cells of each as it goes. They need not all exist. */
    const float *next_read, *next_written;
} ls_row;

/* Whether the F32 kernel of an op prefetches what its row names. */
static inline bool ls_kernel_prefetches(ls_op op) {
    return op == LS_OP_EXP || op == LS_OP_LOG || op == LS_OP_ERF;
}

/* Computes one row of an elementwise op. */
typedef void ls_kernel(const ls_row *row);

/* Which table has the kernel of an op. A kernel of the last two, or of a cast, finds the type of
 * its result among the attributes. */
typedef enum ls_arithmetic {
    LS_IN_F32,
    LS_IN_NARROW_FLOATS,
    LS_IN_INTEGERS,
    LS_ARITHMETICS,
} ls_arithmetic;

/* `type` is that of the operands. */
static inline ls_arithmetic ls_arithmetic_of(ls_op op, ls_type type) {
    if (type == LS_F32 || ls_op_passes_words(op))
        return LS_IN_F32;
    if (!ls_is_float(type))
        return LS_IN_INTEGERS;
    return ls_op_rounds(op) ? LS_IN_NARROW_FLOATS : LS_IN_F32;
}

typedef enum ls_fold {
    LS_FOLD_SUM,
    LS_FOLD_MAX,
    LS_FOLD_MIN,
    LS_FOLDS,
} ls_fold;

enum {
    LS_MOST_LANES = 16,
    LS_LINE_CELLS = 16, /* of a cache line */
    LS_TILE_CELLS = 1024,
    LS_TRANSPOSED_ROWS = 128,
    LS_TRANSPOSED_COLUMNS = 64,
    LS_BUNDLE_LINES = 256,
    LS_ALONG_TERMS = 1024, /* the most terms of a line that one call may fold */
    LS_ACROSS_TERMS = 256,
    /* The most additions that one term goes through in such a call. */
    LS_FOLD_DEPTH = LS_ALONG_TERMS / 4 + 16,
    LS_MOST_PANEL_COLUMNS = 64,
    LS_TILE_ROWS = 6,
};

/* Where the cells of a tile come from. */
typedef struct ls_pattern {
    int count;
    bool has_windows;
    /* The last offset is repeated for the length of a vector. */
    int32_t offsets[LS_TILE_CELLS + LS_MOST_LANES];
    /* For each output vector, the offset of a vector-sized window that holds all its cells. */
    int32_t windows[LS_TILE_CELLS / 4];
    _Alignas(64) int32_t lanes[LS_TILE_CELLS]; /* The lane of each cell in its window. */
} ls_pattern;

/* Rows of contiguous cells to copy. The source and the destination must not overlap. */
typedef struct ls_rows {
    float *to;
    const float *from;
    int64_t to_stride, from_stride;
    int64_t count, length; /* The number and the length of the source's rows. */
} ls_rows;

/* The partial result of folding some terms. */
typedef struct ls_part {
    double value; /* The sum, maximum or minimum. A NaN may have any payload. */
    float size;   /* For a sum, the sum of the terms' magnitudes. */
    /* For a sum, a value just below the least nonzero magnitude, or infinity if there is none. */
    float finest;
} ls_part;

/* Folds `count` > 0 neighbouring terms. */
typedef ls_part ls_fold_along(const float *terms, int count);

/* Folds `count` > 0 terms, `stride` apart, of up to LS_BUNDLE_LINES lines that lie side by side. */
typedef void ls_fold_across(const float *terms, int64_t stride, int count, int lines,
                            ls_part *parts);

/* Some rows of a matrix times a panel of up to `panel_columns` columns of another. */
typedef struct ls_block {
    float *out;
    const float *left;
    const float *panel;
    int64_t out_stride, row_stride, term_stride;
    int rows, columns, terms;
    bool continues; /* The sums continue from the values in `out`, instead of starting at +0. */
} ls_block;

/* Up to a vector of evenly spaced columns. */
typedef struct ls_piece {
    int64_t offset;
    int count;
} ls_piece;

/* A panel's part of a convolution's windows. Each term has the same pieces, from its own offset. */
typedef struct ls_windows {
    const float *cells;
    const int64_t *offsets; /* by term */
    const ls_piece *pieces;
    int64_t stride; /* between the cells of a piece */
    int terms, columns;
} ls_windows;

/* A weighted sum of shifted copies of some lines of cells. The output's lines are dense. */
typedef struct ls_stencil {
    float *out;
    const float *cells, *weights;
    const int64_t *offsets; /* each term's shift */
    int64_t weight_stride, lines, line_stride, length;
    int stride; /* between the cells of a line: 1 or 2 */
    int terms;
    bool continues;  /* as in ls_block */
    bool prefetches; /* The terms are rows of a matrix, which mostly come from main memory. */
} ls_stencil;

typedef struct ls_kernels {
    int lanes;
    ls_kernel *of[LS_OP_TOTAL]; /* NULL for an op that is not elementwise */
    /* Variants of `of` that may yield any NaN for a NaN. NULL for an op that has none. */
    ls_kernel *raw[LS_OP_TOTAL];
    ls_kernel *raw_then[LS_OP_TOTAL]; /* Variants of `raw` that then apply the row's `then` op. */

    ls_kernel *narrow[LS_OP_TOTAL];  /* Variants of `of` that round to a narrow float. */
    ls_kernel *integer[LS_OP_TOTAL]; /* NULL for an op that takes no integers. */
    void (*gather_windows)(float *tile, const float *from, const ls_pattern *pattern);
    void (*copy_rows)(const ls_rows *rows);
    /* Transposes at most LS_TRANSPOSED_ROWS rows of LS_TRANSPOSED_COLUMNS cells. */
    void (*transpose)(const ls_rows *rows);
    void (*stream)(float *to, const float *from, int64_t count);
    void (*end_streaming)(void); /* Must be called before another thread reads what was streamed. */

    ls_fold_along *along[LS_FOLDS];
    ls_fold_across *across[LS_FOLDS];
    /* A softmax's steps, for rows of at least `lanes` cells. The totals are added in doubles. */
    void (*subtract_peaks)(const ls_rows *rows, float *peaks);
    void (*estimate_totals)(const ls_rows *rows, double *totals);
    void (*divide_rows)(const ls_rows *rows, const float *totals);
    int panel_columns;
    void (*pack_panel)(float *panel, const float *right, int64_t term_stride, int64_t column_stride,
                       int terms, int columns);
    /* It may write LS_MOST_LANES cells past the panel. */
    void (*pack_windows)(float *panel, const ls_windows *windows);
    void (*multiply_block)(const ls_block *block);
    void (*apply_stencil)(const ls_stencil *stencil);
} ls_kernels;

static inline ls_kernel *ls_kernel_of(const ls_kernels *kernels, ls_op op, ls_arithmetic which) {
    ls_kernel *const *tables[LS_ARITHMETICS] = {kernels->of, kernels->narrow, kernels->integer};
    return tables[which][op];
}

extern const ls_kernels ls_kernels_portable;
extern const ls_kernels ls_kernels_avx2;
extern const ls_kernels ls_kernels_avx512;
