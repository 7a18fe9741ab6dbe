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

static void multiply_block(const multiplication *m, float *out, int64_t left, int64_t right,
                           int64_t columns) {
    const ls_product *p = m->product;
    uint64_t totals[BLOCK_COLUMNS];
    memset(totals, 0, (size_t)columns * sizeof *totals);
    for (int64_t term = 0; term < p->terms; term++) {
        int64_t factor = ls_integer_of(m->left[left + term * p->left_term_stride]);
        const float *row = m->right + right + term * p->right_term_stride;
        for (int64_t i = 0; i < columns; i++)
            totals[i] += (uint64_t)(factor * ls_integer_of(row[i * p->right_column_stride]));
    }
    for (int64_t i = 0; i < columns; i++)
        out[i] = ls_wrapped(m->type, totals[i]);
}

static void multiply_rows(const void *context, int64_t first, int64_t length) {
    const multiplication *m = context;
    const ls_product *p = m->product;
    for (int64_t index = first; index < first + length; index++) {
        ls_walk matrix = ls_walk_from(&p->matrices, index / p->rows);
        int64_t row = index % p->rows;
        for (int64_t column = 0; column < p->columns; column += BLOCK_COLUMNS)
            multiply_block(m, m->out + matrix.offsets[LS_OUT] + row * p->columns + column,
                           matrix.offsets[LS_LEFT] + row * p->left_row_stride,
                           matrix.offsets[LS_RIGHT] + column * p->right_column_stride,
                           ls_at_most(p->columns - column, BLOCK_COLUMNS));
    }
}

void ls_integer_matmul_run(ls_type type, const ls_product *product, float *out, const float *left,
                           const float *right, const ls_machine *machine) {
    ls_machine for_rows = ls_machine_weighted(machine, product->columns * product->terms + 1);
    ls_build(product->matrices.count * product->rows, &for_rows, multiply_rows,
             &(multiplication){type, product, out, left, right});
}
