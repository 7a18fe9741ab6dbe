/* Whether a case is one that the backend says it can take. */
#pragma once

#include "oracle/check/trial.h"

/* The trial must be loaded. If the case is out of scope, the verdict becomes OUTCOME_DECLINED. */
bool is_in_scope(const trial *t, verdict *v);

/* Whether the backend declares each node's op, types and values. That is a part of the scope unless
 * it gets a model's own nodes, whose ops are not the case's. */
bool is_declared(const trial *t, verdict *v);

/* The trial must be evaluated. The case is declined if it gives an op a word that the contract
 * excludes. */
bool avoids_exclusions(const trial *t, verdict *v);
