/* Finding which of a model's own nodes makes a call fail. */
#pragma once

#include "oracle/check/trial.h"

/* `v` is a divergence of the whole model that is not about cells, such as an exception or a wrong
 * shape. Points it at the first node that fails alike on the reference's operands. */
void locate_exception(trial *t, verdict *v);
