/* reduce_sum, reduce_mean, reduce_max and reduce_min. Their results do not depend on the order of
 * the terms. */
#pragma once

#include "lib/fast/lines.h"

/* Puts the result of each of the bundle's lines in `results`, and leaves its output alone. */
void ls_reduce_bundle(ls_op op, const ls_bundle *bundle, float *results);

void ls_reduce_run(ls_op op, const ls_lines *lines, float *out, const float *in,
                   const ls_machine *machine);
