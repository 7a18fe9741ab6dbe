/* One pass over data: the unit that both lowered programs and direct calls are made of. */
#pragma once

#include "lib/fast/chain.h"
#include "lib/fast/lines.h"
#include "lib/fast/matmul.h"

typedef enum ls_pass_kind {
    LS_PASS_MAP,    /* an elementwise op */
    LS_PASS_CHAIN,  /* several */
    LS_PASS_COPY,   /* the left side into the output, which alone among outputs need not be dense */
    LS_PASS_SUM,    /* the left side, in order, into one cell */
    LS_PASS_REDUCE, /* each line of the left side into a cell */
    LS_PASS_SOFTMAX, /* each line of the left side into a line */
    LS_PASS_MATMUL,
} ls_pass_kind;

typedef struct ls_pass {
    ls_pass_kind kind;
    ls_op op;
    int64_t offsets[LS_SIDES]; /* where the pass starts in each buffer */
    union {
        struct {
            ls_plan plan;   /* with a count of 0 for the sum of an empty tensor */
            ls_attrs attrs; /* of a map, whose attributes hold no lists */
        };
        ls_chain chain;
        ls_lines lines;
        ls_product product;
    };
} ls_pass;

/* An op that computes, into a result that has cells. The parents of an elementwise op have the
 * result's shape, and `right` is NULL for a one-parent op. */
ls_pass ls_pass_for(ls_op op, const ls_attrs *attrs, const ls_view *left, const ls_view *right,
                    const ls_shape *result);

/* A copy, in row-major order, of a view that has cells. */
ls_pass ls_pass_pack(const ls_view *from);

/* The copy of one parent into a concat of shape `whole`, at `*start` along the axis. Moves `*start`
 * past it. */
ls_pass ls_pass_concat_part(const ls_shape *whole, int64_t axis, const ls_view *part,
                            int64_t *start);

/* Whether the output's buffer may be the very one that an operand reads. The left side is operand
 * 0, and the right side 1. */
bool ls_pass_works_in_place(const ls_pass *pass, int operand);

/* There are at least two operands. One that the pass does not have, or that has no cells, is NULL.
 */
void ls_pass_run(const ls_pass *pass, float *out, const float *const *operands,
                 const ls_machine *machine);
