/* Which cells of its parents each result cell of a fold is made from. The reference, the contracts
 * and the fuzzer's features all use this one description. The fast runtime has its own. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/ref/cell.h"

/* The first parent's shape, split in two. Each half has extent 1 on the other's axes. A *line* is
 * one cell of `kept`, and its *terms* are the cells of `reduced`. */
typedef struct ls_ref_split {
    ls_shape whole, kept, reduced;
} ls_ref_split;

/* Whether a fold runs along this axis of its first parent, which has `rank` axes. */
bool ls_ref_reduces(ls_op op, const ls_attrs *attrs, int axis, int rank);
ls_ref_split ls_ref_split_of(ls_op op, const ls_attrs *attrs, const ls_shape *parent);

static inline int64_t ls_ref_term_count(ls_op op, const ls_attrs *attrs, const ls_shape *parent) {
    ls_ref_split split = ls_ref_split_of(op, attrs, parent);
    return ls_shape_count(&split.reduced);
}

/* The parent's cell that is term number `term` of result cell `cell`. */
int64_t ls_ref_term_index(const ls_ref_split *split, int64_t cell, int64_t term);

/* The factors of term k are the cells `left + k` and `right + k * right_step`. */
typedef struct ls_ref_factors {
    int64_t terms, left, right, right_step;
} ls_ref_factors;

ls_ref_factors ls_ref_factors_of(const ls_shape *left, const ls_shape *right,
                                 const ls_shape *result, int64_t cell);
