/* The allowed results of a matmul, before any bound on the op itself. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/contract/survey.h"

typedef struct operand {
    const ls_shape *shape;
    const allowed *sets;
    const float *words; /* The reference's cells, which only a large matmul reads. */
} operand;

/* Both functions fill `out`, whose shape `result` is not empty. They fail when out of memory. */

/* Takes one step for each product, under any contract. */
bool allow_matmul_by_terms(const node_contract *rules, operand left, operand right,
                           const ls_shape *result, allowed *out);

/* Gives the bound of allow_matmul_by_terms, at the speed of a plain loop if the terms may be added
 * in any order. */
bool allow_matmul(const node_contract *rules, operand left, operand right, const ls_shape *result,
                  allowed *out);

/* Whether a factor is a number whose products with its like neither overflow nor go wild. */
bool is_ordinary_factor(const node_contract *rules, allowed set);

/* Sets the slack for what allowed_step would have done to each product: a rewrite, or a flush. */
void add_slack_of_products(const node_contract *rules, survey *all);
