/* Drawing how the inputs of an example lie in memory. */
#pragma once

#include "fuzz/generate/random.h"
#include "fuzz/harness/example.h"

typedef enum layout_kind {
    LAID_ROW_MAJOR,
    LAID_PERMUTED,
    LAID_PADDED,
    LAID_WITH_GAPS,
    LAID_AT_OFFSET,
    LAID_EXPANDED,
    LAYOUT_KINDS,
} layout_kind;

/* Gives every input a layout of one kind, unless it is among the `excluded` hazards. */
void lay_out_all(dice *d, example *e, layout_kind kind, unsigned excluded);

/* Leaves the inputs row-major, or gives some of them layouts of any kinds. */
void lay_out_at_random(dice *d, example *e, unsigned excluded);
