/* Running an elementwise op over a plan, by a path specialised to its pair of slots. */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/plan.h"

typedef struct ls_map {
    const ls_plan *plan; /* The plan's output must be dense. */
    ls_kernel *kernel;
    const ls_attrs *attrs;
    float *out;
    const float *left;
    const float *right;
} ls_map;

void ls_map_run(const ls_map *map, const ls_machine *machine);
