/* The allowed results of the folds over one line of terms. */
#pragma once

#include "oracle/contract/survey.h"

/* In any order if the node may; otherwise exactly, or in order for `sum` and matmul. */
allowed allowed_sum(const leave *l, const allowed *terms, int64_t count);
allowed allowed_mean(const leave *l, const allowed *terms, int64_t count);

/* In any order, of terms that are surveyed already. */
allowed allowed_surveyed_sum(const leave *l, const survey *all);

/* `op` is max or min. */
allowed allowed_extreme(const leave *l, ls_op op, const allowed *terms, int64_t count);
