#include "oracle/formats/onnx/import/input_ranges.h"

#include "oracle/case/edit.h"

#include <math.h>

enum {
    LONGEST_MASK_ROW = 1 << 16,
};

/* Where two preferences have nothing in common, the first stands. */
void prefer_range(importer *im, int64_t node, double least, double most) {
    if (node < 0)
        return;
    preferred_range *range = &im->drafts[node].preferred;
    if (range->is_set) {
        least = fmax(least, range->least);
        most = fmin(most, range->most);
    }
    if (least <= most)
        *range = (preferred_range){true, least, most};
}

static void prefer_indices(importer *im, const case_node *node) {
    ls_shape x = import_shape(im, node->parents.items[0]);
    int64_t axis =
        node->op == LS_OP_CROSS_ENTROPY ? x.rank > 1 : node->attrs.of[LS_KEY_AXIS].integer;
    prefer_range(im, node->parents.items[ls_ops[node->op].index_parent], 0,
                 (double)x.extents[axis < 0 ? axis + x.rank : axis] - 1);
}

/* What an op asks of its own operands. */
static void prefer_operands(importer *im, const case_node *node) {
    const int64_t *parents = node->parents.items;
    if (ls_ops[node->op].index_parent > 0)
        prefer_indices(im, node);
    else if (node->op == LS_OP_SQRT || node->op == LS_OP_LOG)
        prefer_range(im, parents[0], 0.5, 2);
    else if (node->op == LS_OP_DIV || node->op == LS_OP_QUANTIZE || node->op == LS_OP_DEQUANTIZE)
        prefer_range(im, parents[1], 0.5, 2);
    else if (node->op == LS_OP_BATCH_NORM)
        prefer_range(im, parents[2], 0.5, 2);
}

/* The value of a const of one integer, or NaN. */
static double integer_const(const importer *im, int64_t id) {
    const case_node *node = &im->drafts[id].node;
    bool is_one = node->op == LS_OP_CONST && node->data.kind == DATA_LISTED &&
                  node->data.words.length == 1 && !ls_is_float(node->values.type);
    return is_one ? (double)ls_integer_of(node->data.words.items[0]) : NAN;
}

/* How far the cells of a node lie above those of a parent that it takes them from, or NaN if it
 * computes others. */
static double offset_from(const importer *im, const case_node *node, size_t parent) {
    if (node->op == LS_OP_ADD)
        return integer_const(im, node->parents.items[1 - parent]);
    if (node->op == LS_OP_SUB && parent == 0)
        return -integer_const(im, node->parents.items[1]);
    if (node->op == LS_OP_WHERE)
        return parent > 0 ? 0 : NAN;
    bool passes_cells = ls_op_moves(node->op) || ls_op_passes_words(node->op) ||
                        node->op == LS_OP_CAST ||
                        (ls_op_indexes(node->op) && !ls_op_has_indices_in(node->op, parent));
    return passes_cells ? 0 : NAN;
}

/* As for a padded batch: each row is 1, but for its last quarter. */
static void make_mask(importer *im, case_node *input) {
    ls_shape shape = source_shape(input);
    int64_t row = shape.rank > 0 ? shape.extents[shape.rank - 1] : 1;
    row = row > 0 && row <= LONGEST_MASK_ROW ? row : 1;
    float *cells = import_scratch(im, (size_t)row, sizeof *cells);
    for (int64_t i = 0; i < row - row / 4; i++)
        cells[i] = domain_nearest((domain){shape.type}, 1);
    input->data = (case_data){
        DATA_CYCLE, .words = {(size_t)row, case_keep(im->c, cells, (size_t)row, sizeof *cells)}};
}

static void set_range(case_node *input, double least, double most) {
    domain whole = {input->values.type};
    if (!ls_is_float(whole.type))
        least = ceil(least);
    input->values =
        (domain){whole.type, true, domain_nearest(whole, least), domain_nearest(whole, most)};
}

static void choose_range(importer *im, draft *input, bool is_condition) {
    ls_type type = input->node.values.type;
    if (input->preferred.is_set && type != LS_BOOL)
        set_range(&input->node, input->preferred.least, input->preferred.most);
    else if (strcasestr(input->node.name, "mask"))
        make_mask(im, &input->node);
    else if (is_condition && !ls_is_float(type) && type != LS_BOOL)
        set_range(&input->node, 0, 1);
    else if (onnx_is_index(type)) // Arithmetic on all of such a type would nearly always overflow.
        set_range(&input->node, INT8_MIN, INT8_MAX);
}

void choose_input_ranges(importer *im) {
    bool *is_condition = import_scratch(im, im->draft_count, sizeof *is_condition);
    for (size_t id = im->draft_count; id-- > 0;) {
        draft *each = &im->drafts[id];
        const case_node *node = &each->node;
        if (each->is_seeded && !each->is_kept_by_export)
            choose_range(im, each, is_condition[id]);
        prefer_operands(im, node);
        is_condition[id] |= node->op == LS_OP_CAST && ls_attrs_type(&node->attrs) == LS_BOOL;
        for (size_t i = 0; i < node->parents.length; i++) {
            double offset = offset_from(im, node, i);
            is_condition[node->parents.items[i]] |= is_condition[id] && offset == 0;
            if (each->preferred.is_set && !isnan(offset))
                prefer_range(im, node->parents.items[i], each->preferred.least - offset,
                             each->preferred.most - offset);
        }
    }
}
