/* softmax and log_softmax. A bundle of lines goes through every step while it is in the cache, with
 * its part of the output as the only scratch space. */
#pragma once

#include "lib/fast/lines.h"

void ls_softmax_run(ls_op op, const ls_lines *lines, float *out, const float *in,
                    const ls_machine *machine);
