/* The allowed results of the folds over one line of terms. */
#pragma once

#include "oracle/contract/survey.h"

/* The terms are added in any order if the node may reorder them. Otherwise the sum is exact, or in
 * order for `sum` and matmul. */
allowed allowed_sum(const node_contract *rules, const allowed *terms, int64_t count);
allowed allowed_mean(const node_contract *rules, const allowed *terms, int64_t count);

/* The same for a scatter, whose sum goes in order and starts with its first term. */
allowed allowed_sum_from_first(const node_contract *rules, const allowed *terms, int64_t count);

/* Replaces each term of a cumsum by the allowed sums up to it. */
void allow_scan(const node_contract *rules, allowed *line, int64_t count);

/* The allowed sums, in any order, of terms that are surveyed already. */
allowed allowed_surveyed_sum(const node_contract *rules, const survey *all);

/* The allowed maximum or minimum of the terms. `op` is LS_OP_MAX or LS_OP_MIN. */
allowed allowed_extreme(const node_contract *rules, ls_op op, const allowed *terms, int64_t count);
