#include "oracle/contract/whole.h"

#include "oracle/contract/attention.h"
#include "oracle/contract/narrow.h"
#include "oracle/contract/norms.h"
#include "oracle/contract/resize.h"

static const struct own_rule {
    bool (*allow)(const node_contract *, const ls_node *, const operand *, allowed *);
    ls_op main_step; /* The composite has the liberties of this op. */
} own_rules[LS_OP_TOTAL] = {
    [LS_OP_LAYER_NORM] = {allow_norm, LS_OP_REDUCE_MEAN},
    [LS_OP_RMS_NORM] = {allow_norm, LS_OP_REDUCE_MEAN},
    [LS_OP_GROUP_NORM] = {allow_norm, LS_OP_REDUCE_MEAN},
    [LS_OP_ATTENTION] = {allow_attention, LS_OP_MATMUL},
    [LS_OP_RESIZE] = {allow_resize, LS_OP_ADD},
};

bool is_judged_whole(const contract *terms, ls_op op) {
    return own_rules[op].allow && is_bounded(terms->bounds[op]);
}

bool allow_whole(const node_contract *rules, const ls_node *node, const operand *parents,
                 allowed *out) {
    const struct own_rule *own = &own_rules[node->op];
    bool computes = node->op != LS_OP_RESIZE || node->attrs.of[LS_KEY_LINEAR].integer;
    node_contract in_f32 = with_liberties_of(*rules, computes ? own->main_step : LS_OP_GATHER);
    node_contract rounding = with_liberties_of(*rules, LS_OP_CAST);
    if (!own->allow(&in_f32, node, parents, out))
        return false;
    for (int64_t cell = ls_shape_count(&node->shape); cell-- > 0;) {
        out[cell] = loosened(&in_f32, out[cell]);
        if (computes && ls_is_narrow_float(rules->type))
            out[cell] = as_result(&rounding, out[cell]);
    }
    return true;
}
