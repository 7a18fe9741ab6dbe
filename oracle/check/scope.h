/* Whether a case is one that the backend says it can take. */
#pragma once

#include "oracle/check/trial.h"

/* For a loaded case. If it is false, the verdict is that the case is declined. */
bool is_in_scope(const trial *t, verdict *v);
