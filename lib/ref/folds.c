#include "lib/ref/folds.h"

#include "lib/ref/convert.h"
#include "lib/ref/exact_sum.h"
#include "lib/ref/scalar.h"
#include "lib/ref/terms.h"
#include "lib/tensor/word.h"

#include <assert.h>
#include <math.h>

/* The evaluation of one fold node. Its reads and writes are checked, and `status` keeps the first
 * failure. */
typedef struct fold {
    const ls_node *node;
    ls_tensor *const *values;
    const ls_tensor *parent; /* The node's first parent. */
    ls_tensor *output;
    ls_ref_split split;
    int64_t terms; /* The number of terms in each line. */
    ls_status status;
    ls_error *error;
} fold;

static float get(fold *f, const ls_tensor *tensor, int64_t index) {
    float cell = 0;
    if (f->status == LS_OK)
        f->status = ls_ref_read(tensor, index, &cell, f->error);
    return cell;
}

static void put(fold *f, int64_t index, float cell) {
    if (f->status == LS_OK)
        f->status = ls_ref_write(f->output, index, cell, f->error);
}

static float scalar(ls_op op, float left, float right) {
    return ls_ref_scalar(op, NULL, left, right);
}

/* Applies an elementwise op to `start` and each term of a line in turn. */
static float accumulate(fold *f, int64_t line, ls_op op, float start) {
    for (int64_t term = 0; term < f->terms; term++)
        start = scalar(op, start, get(f, f->parent, ls_ref_term_index(&f->split, line, term)));
    return start;
}

static float exact_sum(fold *f, const ls_tensor *tensor, int64_t line) {
    ls_ref_exact_sum sum;
    ls_ref_exact_start(&sum);
    for (int64_t term = 0; term < f->terms; term++)
        ls_ref_exact_add(&sum, get(f, tensor, ls_ref_term_index(&f->split, line, term)));
    return ls_ref_exact_result(&sum);
}

/* ---- NAME_fold for each op ---- */

static void sum_fold(fold *f) {
    put(f, 0, accumulate(f, 0, LS_OP_ADD, 0.0F));
}

static void reduce_sum_fold(fold *f) {
    for (int64_t line = 0; line < f->output->count; line++)
        put(f, line, exact_sum(f, f->parent, line));
}

static void reduce_mean_fold(fold *f) {
    for (int64_t line = 0; line < f->output->count; line++)
        put(f, line, scalar(LS_OP_DIV, exact_sum(f, f->parent, line), (float)f->terms));
}

static void reduce_max_fold(fold *f) {
    for (int64_t line = 0; line < f->output->count; line++)
        put(f, line, accumulate(f, line, LS_OP_MAX, -ls_top_of(f->output->shape.type)));
}

static void reduce_min_fold(fold *f) {
    for (int64_t line = 0; line < f->output->count; line++)
        put(f, line, accumulate(f, line, LS_OP_MIN, ls_top_of(f->output->shape.type)));
}

static void normalise(fold *f, bool takes_logarithm) {
    int64_t lines = f->output->count > 0 ? ls_shape_count(&f->split.kept) : 0;
    for (int64_t line = 0; line < lines; line++) {
        float peak = accumulate(f, line, LS_OP_MAX, -INFINITY);
        for (int64_t term = 0; term < f->terms; term++) {
            int64_t index = ls_ref_term_index(&f->split, line, term);
            put(f, index, scalar(LS_OP_EXP, scalar(LS_OP_SUB, get(f, f->parent, index), peak), 0));
        }
        float total = exact_sum(f, f->output, line);
        for (int64_t term = 0; term < f->terms; term++) {
            int64_t index = ls_ref_term_index(&f->split, line, term);
            float shifted = scalar(LS_OP_SUB, get(f, f->parent, index), peak);
            put(f, index,
                takes_logarithm ? scalar(LS_OP_SUB, shifted, scalar(LS_OP_LOG, total, 0))
                                : scalar(LS_OP_DIV, get(f, f->output, index), total));
        }
    }
}

static void softmax_fold(fold *f) {
    normalise(f, false);
}

static void log_softmax_fold(fold *f) {
    normalise(f, true);
}

static void matmul_fold(fold *f) {
    const ls_tensor *left = f->parent;
    const ls_tensor *right = f->values[f->node->parents.items[1]];
    for (int64_t cell = 0; cell < f->output->count; cell++) {
        ls_ref_factors factors =
            ls_ref_factors_of(&left->shape, &right->shape, &f->output->shape, cell);
        float total = 0.0F;
        for (int64_t k = 0; k < factors.terms; k++) {
            float a = get(f, left, factors.left + k);
            float b = get(f, right, factors.right + k * factors.right_step);
            float product = a * b;
            total += product;
        }
        put(f, cell, isnan(total) ? ls_cell_of(LS_WORD_NAN) : total);
    }
}

/* The first of the greatest terms, once each has this sign. A NaN is greater than any number. */
static void locate(fold *f, double sign) {
    for (int64_t line = 0; line < f->output->count; line++) {
        int64_t place = 0;
        double best = 0;
        for (int64_t term = 0; term < f->terms; term++) {
            float cell = get(f, f->parent, ls_ref_term_index(&f->split, line, term));
            double number = sign * ls_number_of(f->parent->shape.type, cell);
            if (term == 0 || number > best || (isnan(number) && !isnan(best))) {
                best = number;
                place = term;
            }
        }
        put(f, line, ls_ref_wrap(LS_I64, place));
    }
}

static void argmax_fold(fold *f) {
    locate(f, 1);
}

static void argmin_fold(fold *f) {
    locate(f, -1);
}

static void cumsum_fold(fold *f) {
    ls_type type = f->output->shape.type;
    int64_t lines = f->output->count > 0 ? ls_shape_count(&f->split.kept) : 0;
    for (int64_t line = 0; line < lines; line++) {
        float total = 0.0F;
        uint64_t whole = 0;
        for (int64_t term = 0; term < f->terms; term++) {
            int64_t index = ls_ref_term_index(&f->split, line, term);
            float cell = get(f, f->parent, index);
            if (ls_is_float(type)) {
                total = scalar(LS_OP_ADD, total, cell);
            } else {
                whole += (uint64_t)(int64_t)ls_integer_of(cell);
                total = ls_ref_wrap(type, (int64_t)whole);
            }
            put(f, index, total);
        }
    }
}

/* ---- The sums, products and extremes of integers ---- */

/* Sums wrap at 64 bits, which every narrower type's wrapping divides. */
static int64_t integer_product(fold *f, int64_t cell) {
    const ls_tensor *right = f->values[f->node->parents.items[1]];
    ls_ref_factors factors =
        ls_ref_factors_of(&f->parent->shape, &right->shape, &f->output->shape, cell);
    uint64_t total = 0;
    for (int64_t k = 0; k < factors.terms; k++) {
        int64_t a = ls_integer_of(get(f, f->parent, factors.left + k));
        int64_t b = ls_integer_of(get(f, right, factors.right + k * factors.right_step));
        total += (uint64_t)(a * b);
    }
    return (int64_t)total;
}

static int64_t integer_reduction(fold *f, int64_t line) {
    ls_type type = f->output->shape.type;
    uint64_t total = 0;
    int64_t most = type == LS_I64 ? INT64_MIN : (int64_t)ls_types[type].least;
    int64_t least = type == LS_I64 ? INT64_MAX : (int64_t)ls_types[type].most;
    for (int64_t k = 0; k < f->terms; k++) {
        int64_t term = ls_integer_of(get(f, f->parent, ls_ref_term_index(&f->split, line, k)));
        total += (uint64_t)term;
        most = term > most ? term : most;
        least = term < least ? term : least;
    }
    if (f->node->op == LS_OP_REDUCE_MAX || f->node->op == LS_OP_REDUCE_MIN)
        return f->node->op == LS_OP_REDUCE_MAX ? most : least;
    assert(f->node->op == LS_OP_SUM || f->node->op == LS_OP_REDUCE_SUM);
    return (int64_t)total;
}

static void integer_fold(fold *f) {
    for (int64_t cell = 0; cell < f->output->count; cell++)
        put(f, cell,
            ls_ref_wrap(f->output->shape.type, f->node->op == LS_OP_MATMUL
                                                   ? integer_product(f, cell)
                                                   : integer_reduction(f, cell)));
}

#define ENTRY(ID, name, ...) [LS_OP_##ID] = name##_fold,
static void (*const functions[LS_OP_TOTAL])(fold *) = {LS_EACH_FOLD(ENTRY)};

ls_status ls_ref_fold(const ls_node *node, ls_tensor *const *values, ls_tensor *output,
                      ls_error *error) {
    const ls_tensor *parent = values[node->parents.items[0]];
    fold f = {node,
              values,
              parent,
              output,
              ls_ref_split_of(node->op, &node->attrs, &parent->shape),
              .error = error};
    f.terms = ls_shape_count(&f.split.reduced);
    ls_type type = output->shape.type;
    ls_rule rule = ls_ops[node->op].rule;
    bool takes_any_type = rule == LS_RULE_LOCATE || rule == LS_RULE_SCAN;
    (ls_is_float(type) || takes_any_type ? functions[node->op] : integer_fold)(&f);
    for (int64_t cell = 0; ls_is_narrow_float(type) && cell < output->count; cell++)
        put(&f, cell, ls_ref_round(type, get(&f, output, cell)));
    return f.status;
}
