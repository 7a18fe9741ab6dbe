/* The allowed results of softmax and log_softmax. */
#pragma once

#include "oracle/contract/allowed.h"

/* Replaces a line of `count` > 0 terms with its results. `scratch` has room for as many. */
void allow_softmax(const node_contract *rules, allowed *line, int64_t count, allowed *scratch);
