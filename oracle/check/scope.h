/* Whether a case is one that the backend says it can take. */
#pragma once

#include "oracle/check/trial.h"

/* The trial must be loaded. If the case is out of scope, the verdict becomes OUTCOME_DECLINED. */
bool is_in_scope(const trial *t, verdict *v);

/* The trial must be evaluated. The case is declined if it gives an op a word that the contract
 * excludes. */
bool avoids_exclusions(const trial *t, verdict *v);
