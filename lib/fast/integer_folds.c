#include "lib/fast/integer_folds.h"

#include "lib/fast/build.h"
#include "lib/fast/walk.h"
#include "lib/fast/wrap.h"

enum {
    BLOCK_COLUMNS = 256, /* The sums of this many columns are kept together while terms go by. */
};

typedef struct reduction {
    ls_op op;
    ls_type type;
    const ls_lines *lines;
    float *out;
    const float *in;
} reduction;

/* A minimum is the negated maximum of the negated terms. */
static uint64_t reduce_line(const reduction *r, const float *line) {
    const ls_plan *terms = &r->lines->terms;
    int64_t sign = r->op == LS_OP_REDUCE_MIN ? -1 : 1;
    int64_t peak = (int64_t)(sign < 0 ? -ls_types[r->type].most : ls_types[r->type].least);
    peak -= r->type == LS_I64; // The extreme of no terms is beyond a word.
    uint64_t total = 0;
    ls_walk walk = ls_walk_from(terms, 0);
    for (int64_t done = 0; done < terms->count; done += terms->rows[0].extent) {
        for (int64_t i = 0; i < terms->rows[0].extent; i++) {
            int64_t term =
                ls_integer_of(line[walk.offsets[LS_LEFT] + i * terms->rows[0].strides[LS_LEFT]]);
            total += (uint64_t)term;
            peak = sign * term > peak ? sign * term : peak;
        }
        ls_walk_advance(&walk, terms->rows[0].extent);
    }
    return r->op == LS_OP_REDUCE_SUM ? total : (uint64_t)(sign * peak);
}

static void reduce_lines(const void *context, int64_t first, int64_t length) {
    const reduction *r = context;
    ls_walk walk = ls_walk_from(&r->lines->starts, first);
    for (; length > 0; length--, ls_walk_advance(&walk, 1))
        r->out[walk.offsets[LS_OUT]] =
            ls_wrapped(r->type, reduce_line(r, r->in + walk.offsets[LS_LEFT]));
}

void ls_integer_reduce_run(ls_op op, ls_type type, const ls_lines *lines, float *out,
                           const float *in, const ls_machine *machine) {
    ls_machine for_lines = ls_machine_weighted(machine, lines->terms.count + 1);
    ls_build(lines->starts.count, &for_lines, reduce_lines, &(reduction){op, type, lines, out, in});
}

typedef struct multiplication {
    ls_type type;
    const ls_product *product;
    float *out;
    const float *left, *right;
} multiplication;

/* Some neighbouring cells in one row of the result. */
typedef struct block {
    const float *left, *right; /* The starts of that row, and of the right side's matrix. */
    int64_t first_column, columns;
    uint64_t totals[BLOCK_COLUMNS];
} block;

static void add_rows(const ls_product *p, block *b) {
    for (int64_t term = 0; term < p->terms; term++) {
        int64_t factor = ls_integer_of(b->left[term * p->left_term_stride]);
        const float *row =
            b->right + term * p->right_term_stride + b->first_column * p->right_column_stride;
        for (int64_t i = 0; i < b->columns; i++)
            b->totals[i] += (uint64_t)(factor * ls_integer_of(row[i * p->right_column_stride]));
    }
}

static void add_windows(const ls_product *p, block *b) {
    int64_t places[BLOCK_COLUMNS];
    ls_walk walk = ls_walk_from(&p->unfolding->columns, b->first_column);
    for (int64_t i = 0; i < b->columns; i++, ls_walk_advance(&walk, 1))
        places[i] = walk.offsets[LS_LEFT];
    walk = ls_walk_from(&p->unfolding->terms, 0);
    for (int64_t term = 0; term < p->terms; term++, ls_walk_advance(&walk, 1)) {
        int64_t factor = ls_integer_of(b->left[term * p->left_term_stride]);
        const float *row = b->right + walk.offsets[LS_LEFT];
        for (int64_t i = 0; i < b->columns; i++)
            b->totals[i] += (uint64_t)(factor * ls_integer_of(row[places[i]]));
    }
}

static void multiply_block(const multiplication *m, const int64_t *offsets, int64_t row,
                           int64_t column) {
    const ls_product *p = m->product;
    float *out = m->out + offsets[LS_OUT] + row * p->columns + column;
    block b;
    b.columns = ls_at_most(p->columns - column, BLOCK_COLUMNS);
    memset(b.totals, 0, (size_t)b.columns * sizeof *b.totals);
    if (p->terms > 0) { // Otherwise neither side has any cells to point at.
        b.left = m->left + offsets[LS_LEFT] + row * p->left_row_stride;
        b.right = m->right + offsets[LS_RIGHT];
        b.first_column = column;
        (p->unfolding ? add_windows : add_rows)(p, &b);
    }
    for (int64_t i = 0; i < b.columns; i++)
        out[i] = ls_wrapped(m->type, b.totals[i]);
}

static void multiply_rows(const void *context, int64_t first, int64_t length) {
    const multiplication *m = context;
    const ls_product *p = m->product;
    for (int64_t index = first; index < first + length; index++) {
        ls_walk matrix = ls_walk_from(&p->matrices, index / p->rows);
        for (int64_t column = 0; column < p->columns; column += BLOCK_COLUMNS)
            multiply_block(m, matrix.offsets, index % p->rows, column);
    }
}

void ls_integer_matmul_run(ls_type type, const ls_product *product, float *out, const float *left,
                           const float *right, const ls_machine *machine) {
    ls_machine for_rows = ls_machine_weighted(machine, product->columns * product->terms + 1);
    ls_build(product->matrices.count * product->rows, &for_rows, multiply_rows,
             &(multiplication){type, product, out, left, right});
}
