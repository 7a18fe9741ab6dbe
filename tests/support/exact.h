/* Arithmetic by MPFR, to judge the reference by. */
#pragma once

#include "lib/ir/op.h"

/* Whether the op is one rounding of a real function. */
bool has_exact_form(ls_op op);

/* That rounding. A one-parent op ignores `right`. */
float exact_word(ls_op op, float left, float right);

/* The same, rounded once to any float type. */
float exact_cell(ls_op op, ls_type type, float left, float right);

/* A number, rounded once to a float type. */
float exact_rounding(ls_type type, double number);

/* The value of a narrow float's packed bits. Every NaN gives LS_WORD_NAN. */
float exact_value(ls_type type, uint32_t bits);

/* A one-parent op, to the nearest double. */
double exact_double(ls_op op, double operand);

/* The sum of the terms, rounded once. */
float exact_sum(const float *terms, size_t count);
