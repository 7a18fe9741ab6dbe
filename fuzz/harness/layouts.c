#include "fuzz/harness/layouts.h"

#include "fuzz/generate/layouts.h"

enum {
    MOST_OFFSET = 15,
    LARGE_INPUT = 1 << 16, /* Short rows of more cells than this get no long padding. */
};

static bool is_identity(const source_layout *rows) {
    for (int place = 0; place < rows->order_length; place++)
        if (rows->order[place] != place)
            return false;
    return true;
}

static void pad_rows(dice *d, example_input *input) {
    source_layout *rows = &input->layout.rows;
    int64_t row = input->shape.extents[layout_axis(rows, input->shape.rank - 1)];
    rows->pad = random_pad(d, row);
    if (input->count > LARGE_INPUT && rows->pad > 2 * row)
        rows->pad = row;
}

static void lay_out(dice *d, example_input *input, layout_kind kind, unsigned excluded) {
    input_layout *placed = &input->layout;
    int rank = input->shape.rank;
    if (input->count == 0 || excluded & (kind == LAID_AT_OFFSET ? HAZARD_OFFSET : HAZARD_STRIDES))
        return;
    if (kind == LAID_AT_OFFSET)
        placed->offset = chance(d, 40) ? 1 : random_between(d, 1, MOST_OFFSET);
    while (kind == LAID_PERMUTED && rank > 1 && is_identity(&placed->rows))
        placed->rows = random_order(d, rank);
    if (kind == LAID_PADDED && rank > 1)
        pad_rows(d, input);
    if (kind == LAID_WITH_GAPS && rank > 0)
        placed->gap = 1 + chance(d, 25);
    // The cotangent of a sum is expanded along every axis.
    if (kind == LAID_EXPANDED && rank > 0)
        placed->expanded = chance(d, 30) ? (1U << rank) - 1 : 1U << random_index(d, (size_t)rank);
}

void lay_out_all(dice *d, example *e, layout_kind kind, unsigned excluded) {
    for (size_t i = 0; i < e->input_count; i++)
        lay_out(d, &e->inputs[i], kind, excluded);
}

void lay_out_at_random(dice *d, example *e, unsigned excluded) {
    static const layout_kind kinds[] = {LAID_PERMUTED, LAID_PERMUTED,  LAID_PERMUTED,
                                        LAID_PADDED,   LAID_PADDED,    LAID_WITH_GAPS,
                                        LAID_EXPANDED, LAID_AT_OFFSET, LAID_AT_OFFSET};
    if (chance(d, 55))
        return;
    size_t surely = random_index(d, e->input_count);
    for (size_t i = 0; i < e->input_count; i++)
        for (bool more = i == surely || chance(d, 35); more; more = chance(d, 25))
            lay_out(d, &e->inputs[i], RANDOM_ITEM(d, kinds), excluded);
}
