/* One cell of an elementwise op. */
#pragma once

#include "lib/ir/attrs.h"

typedef struct ls_ref_operands {
    const float *cells; /* One for each parent. */
    const ls_attrs *attrs;
    ls_type type; /* That of the parents, or of the two that a `where` chooses from. */
} ls_ref_operands;

/* The floating-point environment must be the default one. */
float ls_ref_elementwise(ls_op op, const ls_ref_operands *in);

/* ls_ref_elementwise for an op of at most two F32 parents. A one-parent op ignores `right`. */
static inline float ls_ref_scalar(ls_op op, const ls_attrs *attrs, float left, float right) {
    return ls_ref_elementwise(op, &(ls_ref_operands){(const float[]){left, right}, attrs});
}
