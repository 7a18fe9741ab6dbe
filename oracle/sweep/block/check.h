/* An elementwise op over consecutive words, on every variant of a backend. */
#pragma once

#include "oracle/check/check.h"
#include "oracle/sweep/block/tally.h"

/* `c` is the op on an input and any param, each of one row, which is the block that one call takes.
 * Wrong values go in the tally. Any other failure goes in the verdict, and stops the sweep. A
 * verdict of OK keeps the message of the last call that was declined. */
void sweep_case(const test_case *c, const check_options *options, const sweep_order *order,
                sweep_tally *tally, verdict *v);
