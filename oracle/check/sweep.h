/* An elementwise op over consecutive words, on every variant of a backend. */
#pragma once

#include "oracle/check/check.h"
#include "oracle/check/tally.h"

/* `c` is the op on an input and any param, each of one row; that row is the block which a call
 * takes. The verdict is about all but the values, and stops the sweep unless it is OK. */
void sweep_case(const test_case *c, const check_options *options, const sweep_order *order,
                sweep_tally *tally, verdict *v);
