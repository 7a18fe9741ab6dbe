#include "lib/ref/folds.h"

#include "lib/ref/exact_sum.h"
#include "lib/ref/scalar.h"
#include "lib/ref/terms.h"
#include "lib/tensor/word.h"

#include <math.h>

/* Checked reads and writes, of which the first to fail is remembered. */
typedef struct access {
    ls_status status;
    ls_error *error;
} access;

static float get(access *cells, const ls_tensor *tensor, int64_t index) {
    float cell = 0;
    if (cells->status == LS_OK)
        cells->status = ls_ref_read(tensor, index, &cell, cells->error);
    return cell;
}

static void put(access *cells, ls_tensor *tensor, int64_t index, float cell) {
    if (cells->status == LS_OK)
        cells->status = ls_ref_write(tensor, index, cell, cells->error);
}

static float scalar(ls_op op, float left, float right) {
    return ls_ref_scalar(op, NULL, left, right);
}

ls_status ls_ref_sum(const ls_tensor *parent, ls_tensor *output, ls_error *error) {
    access cells = {LS_OK, error};
    float total = 0.0F;
    for (int64_t index = 0; index < parent->count; index++)
        total = scalar(LS_OP_ADD, total, get(&cells, parent, index));
    put(&cells, output, 0, total);
    return cells.status;
}

static float reduce_cell(access *cells, ls_op op, const ls_tensor *parent,
                         const ls_ref_split *split, int64_t cell) {
    int64_t terms = ls_shape_count(&split->reduced);
    if (op == LS_OP_REDUCE_MAX || op == LS_OP_REDUCE_MIN) {
        float extreme = op == LS_OP_REDUCE_MAX ? -INFINITY : INFINITY;
        for (int64_t term = 0; term < terms; term++)
            extreme = scalar(op == LS_OP_REDUCE_MAX ? LS_OP_MAX : LS_OP_MIN, extreme,
                             get(cells, parent, ls_ref_term_index(split, cell, term)));
        return extreme;
    }
    ls_ref_exact_sum sum;
    ls_ref_exact_start(&sum);
    for (int64_t term = 0; term < terms; term++)
        ls_ref_exact_add(&sum, get(cells, parent, ls_ref_term_index(split, cell, term)));
    float total = ls_ref_exact_result(&sum);
    return op == LS_OP_REDUCE_MEAN ? scalar(LS_OP_DIV, total, (float)terms) : total;
}

ls_status ls_ref_reduce(ls_op op, const ls_attrs *attrs, const ls_tensor *parent, ls_tensor *output,
                        ls_error *error) {
    access cells = {LS_OK, error};
    ls_ref_split split = ls_ref_split_of(op, attrs, &parent->shape);
    for (int64_t cell = 0; cell < output->count; cell++)
        put(&cells, output, cell, reduce_cell(&cells, op, parent, &split, cell));
    return cells.status;
}

ls_status ls_ref_softmax(ls_op op, const ls_attrs *attrs, const ls_tensor *parent,
                         ls_tensor *output, ls_error *error) {
    access cells = {LS_OK, error};
    ls_ref_split split = ls_ref_split_of(op, attrs, &parent->shape);
    int64_t lines = output->count > 0 ? ls_shape_count(&split.kept) : 0;
    int64_t terms = ls_shape_count(&split.reduced);
    for (int64_t line = 0; line < lines; line++) {
        float peak = reduce_cell(&cells, LS_OP_REDUCE_MAX, parent, &split, line);
        for (int64_t term = 0; term < terms; term++) {
            int64_t index = ls_ref_term_index(&split, line, term);
            float shifted = scalar(LS_OP_SUB, get(&cells, parent, index), peak);
            put(&cells, output, index, scalar(LS_OP_EXP, shifted, 0));
        }
        float total = reduce_cell(&cells, LS_OP_REDUCE_SUM, output, &split, line);
        for (int64_t term = 0; term < terms; term++) {
            int64_t index = ls_ref_term_index(&split, line, term);
            float shifted = scalar(LS_OP_SUB, get(&cells, parent, index), peak);
            put(&cells, output, index,
                op == LS_OP_SOFTMAX ? scalar(LS_OP_DIV, get(&cells, output, index), total)
                                    : scalar(LS_OP_SUB, shifted, scalar(LS_OP_LOG, total, 0)));
        }
    }
    return cells.status;
}

ls_status ls_ref_matmul(const ls_tensor *left, const ls_tensor *right, ls_tensor *output,
                        ls_error *error) {
    access cells = {LS_OK, error};
    for (int64_t cell = 0; cell < output->count; cell++) {
        ls_ref_factors factors =
            ls_ref_factors_of(&left->shape, &right->shape, &output->shape, cell);
        float total = 0.0F;
        for (int64_t k = 0; k < factors.terms; k++) {
            float a = get(&cells, left, factors.left + k);
            float b = get(&cells, right, factors.right + k * factors.right_step);
            float product = a * b;
            total += product;
        }
        put(&cells, output, cell, isnan(total) ? ls_cell_of(LS_WORD_NAN) : total);
    }
    return cells.status;
}
