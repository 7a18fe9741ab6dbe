#include "lib/fast/one_row.h"

#include "lib/fast/build.h"
#include "lib/fast/walk.h"

enum {
    STRIP_COLUMNS = 4096, /* Few enough that their sums stay in the first-level cache. */
    /* The terms that are added in one go. Those of a matrix are streams for the processor to
     * follow, and those of a window share their cache lines. */
    MATRIX_TERMS = 4,
    WINDOW_TERMS = 32,
    TERMS_OF_A_CELL = 2, /* This many terms cost as much as one cell of an elementwise op. */
};

static int64_t column_stride_of(const ls_product *p) {
    return p->unfolding ? p->unfolding->columns.rows[0].strides[LS_LEFT] : p->right_column_stride;
}

bool ls_is_one_row(const ls_product *product) {
    return product->rows == 1 && (column_stride_of(product) == 1 || column_stride_of(product) == 2);
}

typedef struct job {
    const ls_product *product;
    const ls_kernels *kernels;
    ls_plan columns;
    int64_t width, strips; /* the columns of a strip, and the strips of one result */
    float *out;
    const float *left, *right;
} job;

/* `s` has the starts of the matrices, and the terms to add. */
static void run_strip(const job *j, ls_stencil *s, int64_t column) {
    const float *right = s->cells;
    ls_walk walk = ls_walk_from(&j->columns, column);
    s->out += column;
    for (int64_t left = ls_at_most(j->columns.count - column, j->width); left > 0;) {
        s->cells = right + walk.offsets[LS_LEFT];
        s->lines = ls_walk_rows(&walk, left);
        s->length = ls_walk_stretch(&walk, left);
        j->kernels->apply_stencil(s);
        s->out += s->lines * s->length;
        left -= s->lines * s->length;
        if (left > 0)
            ls_walk_pass(&walk, s->lines, s->length);
    }
}

static void run_strips(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    const ls_product *p = j->product;
    int64_t offsets[WINDOW_TERMS];
    ls_stencil s = {.offsets = offsets,
                    .weight_stride = p->left_term_stride,
                    .line_stride = j->columns.rows[1].strides[LS_LEFT],
                    .stride = (int)column_stride_of(p),
                    .prefetches = !p->unfolding};
    for (int64_t term = 0; term < p->terms; term += s.terms) {
        s.terms = (int)ls_at_most(p->terms - term, p->unfolding ? WINDOW_TERMS : MATRIX_TERMS);
        s.continues = term > 0;
        ls_offsets_of_terms(p, term, s.terms, offsets);
        ls_walk matrix = ls_walk_from(&p->matrices, first / j->strips);
        for (int64_t done = 0, strip = first % j->strips; done < length; done++, strip++) {
            if (strip == j->strips) {
                strip = 0;
                ls_walk_advance(&matrix, 1);
            }
            s.out = j->out + matrix.offsets[LS_OUT];
            s.cells = j->right + matrix.offsets[LS_RIGHT];
            s.weights = j->left + matrix.offsets[LS_LEFT] + term * p->left_term_stride;
            run_strip(j, &s, strip * j->width);
        }
    }
}

void ls_one_row_run(const ls_product *product, float *out, const float *left, const float *right,
                    const ls_machine *machine) {
    job j = {product, machine->kernels, .out = out, .left = left, .right = right};
    ls_view row = {{1, {product->columns}}, {product->right_column_stride}};
    ls_view dense = ls_view_dense(&row.shape);
    j.columns = product->unfolding ? product->unfolding->columns : ls_plan_for(&dense, &row, NULL);

    // Strips are as wide as leaves each thread one, in whole cache lines.
    int64_t share = (product->columns * product->matrices.count - 1) / machine->threads;
    j.width = ls_at_most(share - share % LS_MOST_LANES + LS_MOST_LANES,
                         ls_machine_tile(machine, STRIP_COLUMNS));
    j.strips = (product->columns - 1) / j.width + 1;
    int64_t work = ls_at_most(product->columns, j.width) * product->terms;
    ls_machine for_strips = ls_machine_weighted(machine, work / TERMS_OF_A_CELL + 1);
    ls_build(product->matrices.count * j.strips, &for_strips, run_strips, &j);
}
