#include "oracle/contract/whole.h"

#include "oracle/contract/attention.h"
#include "oracle/contract/narrow.h"
#include "oracle/contract/norms.h"
#include "oracle/contract/resize.h"

static bool (*const own_rules[LS_OP_TOTAL])(const node_contract *, const ls_node *, const operand *,
                                            allowed *) = {
    [LS_OP_LAYER_NORM] = allow_norm, [LS_OP_RMS_NORM] = allow_norm,
    [LS_OP_GROUP_NORM] = allow_norm, [LS_OP_ATTENTION] = allow_attention,
    [LS_OP_RESIZE] = allow_resize,
};

bool is_judged_whole(const contract *terms, ls_op op) {
    return own_rules[op] && is_bounded(terms->bounds[op]);
}

bool allow_whole(const node_contract *rules, const ls_node *node, const operand *parents,
                 allowed *out) {
    if (!own_rules[node->op](rules, node, parents, out))
        return false;
    bool computes = node->op != LS_OP_RESIZE || node->attrs.of[LS_KEY_LINEAR].integer;
    for (int64_t cell = ls_shape_count(&node->shape); cell-- > 0;) {
        out[cell] = loosened(rules, out[cell]);
        if (computes && ls_is_narrow_float(rules->type))
            out[cell] = as_result(rules, out[cell]);
    }
    return true;
}
