/* Several elementwise ops of one shape, run together a tile at a time, so that only the last one's
 * result goes to memory. */
#pragma once

#include "lib/fast/kernels/kernel.h"
#include "lib/fast/machine.h"
#include "lib/fast/plan.h"

enum {
    LS_MOST_STEPS = 12,
    LS_MOST_OPERANDS = LS_MOST_STEPS + 1,
    LS_MOST_WALKED = 4, /* The most walked operands: each needs a tile to be gathered in. */
};

/* A *place* is the number of an operand, or LS_MOST_OPERANDS plus that of a tile. */
typedef struct ls_step {
    ls_op op;
    ls_attrs attrs; /* These attributes hold no lists. */
    ls_op then;     /* a neg, abs or relu of a raw result, or LS_OP_INPUT for none */
    bool is_raw;    /* No output can tell this step's NaNs apart, so any NaN will do. */
    /* These are places. The last step writes the chain's output instead of its `out`. */
    int out, left, right, third;
    ls_arithmetic arithmetic;
} ls_step;

typedef struct ls_operand {
    ls_plan plan; /* The plan has a dense output, and this operand as its left side. */
    int64_t offset;
} ls_operand;

typedef struct ls_chain {
    int step_count, operand_count;
    const ls_step *steps;
    const ls_operand *operands;
} ls_chain;

void ls_chain_run(const ls_chain *chain, float *out, const float *const *buffers,
                  const ls_machine *machine);
