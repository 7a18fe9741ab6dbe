/* Comparisons, and the ops on their results. */
#include "oracle/formats/onnx/import/ops/table.h"

#include <math.h>

static int64_t mirrored(importer *im) {
    return emit_binary(im, im->row->op, input_node(im, 1), input_node(im, 0));
}

static int64_t bool_input(importer *im, size_t input) {
    return input_has_type(im, input, LS_ONLY(LS_BOOL)) ? input_node(im, input) : -1;
}

static int64_t negation(importer *im) {
    return emit_not(im, bool_input(im, 0));
}

static int64_t both(importer *im) {
    return emit_and(im, bool_input(im, 0), bool_input(im, 1));
}

static int64_t either(importer *im) {
    return emit_where(im, bool_input(im, 0), emit_scalar(im, LS_BOOL, 1), bool_input(im, 1));
}

static int64_t just_one(importer *im) {
    return emit_not(im, emit_binary(im, LS_OP_EQUAL, bool_input(im, 0), bool_input(im, 1)));
}

static int64_t is_nan(importer *im) {
    return emit_not(im, emit_binary(im, LS_OP_EQUAL, input_node(im, 0), input_node(im, 0)));
}

/* Nothing equals a NaN. */
static int64_t is_infinite(importer *im) {
    bool below = integer_attribute(im, "detect_negative", 1);
    bool above = integer_attribute(im, "detect_positive", 1);
    int64_t x = input_node(im, 0);
    return emit_with_number(im, LS_OP_EQUAL, below && above ? emit_unary(im, LS_OP_ABS, x) : x,
                            above   ? INFINITY
                            : below ? -INFINITY
                                    : NAN);
}

static bool is_f32_scalar(const importer *im, int64_t id, uint32_t word) {
    const case_node *node = &im->drafts[id].node;
    return node->op == LS_OP_CONST && import_shape(im, id).rank == 0 &&
           node->values.type == LS_F32 && node->data.kind == DATA_LISTED &&
           ls_word_of(node->data.words.items[0]) == word;
}

/* The left side of a comparison with a scalar, or -1 if the mask is anything else. */
static int64_t compared_with(const importer *im, int64_t mask, ls_op op, uint32_t word) {
    const case_node *node = &im->drafts[mask].node;
    return node->op == op && is_f32_scalar(im, node->parents.items[1], word)
               ? node->parents.items[0]
               : -1;
}

/* An export writes relu_backward and pick_negated as a Where on a comparison with a scalar. Such a
 * pair becomes one op again. */
static int64_t where(importer *im) {
    int64_t gate = compared_with(im, input_node(im, 0), LS_OP_LESS_EQUAL, 0);
    if (gate >= 0 && is_f32_scalar(im, input_node(im, 1), 0))
        return emit_binary(im, LS_OP_RELU_BACKWARD, gate, input_node(im, 2));
    int64_t label = compared_with(im, input_node(im, 0), LS_OP_EQUAL, LS_WORD_ONE);
    if (label >= 0 && is_f32_scalar(im, input_node(im, 2), 0))
        return emit_binary(im, LS_OP_PICK_NEGATED, emit_unary(im, LS_OP_NEG, input_node(im, 1)),
                           label);
    return import_same_op(im);
}

const op_import logic_imports[] = {
    {"And", both, 2, 2},
    {"Greater", mirrored, 2, 2, .op = LS_OP_LESS},
    {"GreaterOrEqual", mirrored, 2, 2, .op = LS_OP_LESS_EQUAL},
    {"IsInf", is_infinite, 1, 1, "detect_negative detect_positive", .widens = true},
    {"IsNaN", is_nan, 1, 1},
    {"Not", negation, 1, 1},
    {"Or", either, 2, 2},
    {"Where", where, 3, 3, .op = LS_OP_WHERE},
    {"Xor", just_one, 2, 2},
    {0},
};
