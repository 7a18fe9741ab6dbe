/* Which cells of its parents a result cell of a reduction or of a matmul is made from. */
#pragma once

#include "lib/ir/attrs.h"
#include "lib/ref/cell.h"

/* A parent's shape, split in two. Each half has extent 1 on the other's axes. */
typedef struct ls_ref_split {
    ls_shape whole, kept, reduced;
} ls_ref_split;

/* By a reduction's `axes`, or by the one `axis` of a softmax. */
bool ls_ref_reduces(ls_op op, const ls_attrs *attrs, int axis, int rank);
ls_ref_split ls_ref_split_of(ls_op op, const ls_attrs *attrs, const ls_shape *parent);

/* The parent's cell that is term number `term` of result cell `cell`. */
int64_t ls_ref_term_index(const ls_ref_split *split, int64_t cell, int64_t term);

/* The factors of term k are the cells `left + k` and `right + k * right_step`. */
typedef struct ls_ref_factors {
    int64_t terms, left, right, right_step;
} ls_ref_factors;

ls_ref_factors ls_ref_factors_of(const ls_shape *left, const ls_shape *right,
                                 const ls_shape *result, int64_t cell);
