/* One pass over data: the unit that both lowered programs and direct calls are made of. */
#pragma once

#include "lib/fast/chain.h"
#include "lib/fast/gather.h"
#include "lib/fast/lines.h"
#include "lib/fast/matmul.h"
#include "lib/fast/pad.h"
#include "lib/fast/scan.h"

typedef enum ls_pass_kind {
    LS_PASS_MAP,     /* an elementwise op */
    LS_PASS_CHAIN,   /* several elementwise ops */
    LS_PASS_COPY,    /* copies the left side; the only pass whose output need not be dense */
    LS_PASS_SUM,     /* sums the left side, in order, into one cell */
    LS_PASS_REDUCE,  /* reduces each line of the left side to a cell */
    LS_PASS_SOFTMAX, /* normalises each line of the left side */
    LS_PASS_MATMUL,
    LS_PASS_PAD, /* pads the left side, with the right one's cell or else with zeros */
    LS_PASS_GATHER,
    LS_PASS_SCAN,  /* a cumsum, an argmax or an argmin; or a scatter, into a copy of its x */
    LS_PASS_CHECK, /* writes nothing, and fails if an index on the left side is out of range */
} ls_pass_kind;

typedef struct ls_pass {
    ls_pass_kind kind;
    ls_op op;
    ls_type operand_type, result_type;
    int64_t offsets[LS_SIDES]; /* where the pass starts in each buffer */
    union {
        struct {
            ls_plan plan;   /* The count is 0 for the sum of an empty tensor. */
            ls_attrs attrs; /* Only a map uses these, and they hold no lists. */
        };
        ls_chain chain;
        ls_lines lines;
        ls_product product;
        ls_padding padding;
        ls_gather gather;
        ls_scan scan;
        struct {
            ls_plan plan;
            int64_t extent;
        } check;
    };
} ls_pass;

/* Plans an op that is no move and no scatter. The result must not be empty. The parents of an
 * elementwise op have the result's shape, and `right` is NULL for a one-parent op. A fold of narrow
 * floats gives F32, which is still to be rounded. */
ls_pass ls_pass_for(ls_op op, const ls_attrs *attrs, ls_type operand_type, const ls_view *left,
                    const ls_view *right, const ls_shape *result);

/* Plans a row-major copy of a non-empty view. */
ls_pass ls_pass_pack(const ls_view *from);

/* Plans the check of non-empty indices into axis `axis` of x. */
ls_pass ls_pass_check(const ls_shape *x, int64_t axis, const ls_view *indices);

/* Plans the writes of a scatter, whose indices are not empty. */
ls_pass ls_pass_scatter(const ls_attrs *attrs, const ls_shape *x, const ls_view *indices,
                        const ls_view *updates);

/* Plans the copy of one parent into a concat of shape `whole`, at `*start` along the axis. Moves
 * `*start` past that parent. */
ls_pass ls_pass_concat_part(const ls_shape *whole, int64_t axis, const ls_view *part,
                            int64_t *start);

/* Whether the output's buffer may be the very one that an operand reads. The left side is operand
 * 0, and the right side 1. */
bool ls_pass_works_in_place(const ls_pass *pass, int operand);

/* `operands` has at least two entries. An operand that the pass lacks, or that is empty, is
 * NULL. A check does nothing here: ls_check_indices runs it. */
void ls_pass_run(const ls_pass *pass, float *out, const float *const *operands,
                 const ls_machine *machine);
