/* The allowed results of a matmul, before any bound on the op itself. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/contract/allowed.h"

typedef struct operand {
    const ls_shape *shape;
    const allowed *sets;
} operand;

/* Both functions fill `out`, whose shape `result` is not empty. They fail when out of memory. */

/* Takes one step for each product, under any contract. */
bool allow_matmul_by_terms(const node_contract *rules, operand left, operand right,
                           const ls_shape *result, allowed *out);

/* Gives the bound of allow_matmul_by_terms, at the speed of a plain loop if the terms may be added
 * in any order. */
bool allow_matmul(const node_contract *rules, operand left, operand right, const ls_shape *result,
                  allowed *out);
