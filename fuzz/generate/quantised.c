#include "fuzz/generate/quantised.h"

#include "fuzz/generate/attributes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

int64_t add_quantisation(draft *d, ls_op op, int64_t parent) {
    const ls_shape *x = &d->shapes[parent];
    int64_t *parents = draft_new(d, 3, sizeof *parents);
    case_node node = {.op = op, .parents = {2, parents}, .attrs = random_attrs(d, op, x)};
    if (x->rank == 0)
        ls_attrs_drop(&node.attrs, LS_KEY_AXIS);
    if (ls_attrs_omit(&node.attrs, LS_KEY_AXIS) || x->rank == LS_MAX_RANK)
        ls_attrs_drop(&node.attrs, LS_KEY_BLOCK);

    int axis = (int)node.attrs.of[LS_KEY_AXIS].integer;
    axis += axis < 0 ? x->rank : 0;
    ls_shape shape =
        ls_shape_of_scales(x, &node.attrs, ls_attrs_omit(&node.attrs, LS_KEY_AXIS) ? -1 : axis);
    ls_type quantised = op == LS_OP_QUANTIZE ? ls_attrs_type(&node.attrs) : x->type;
    ls_type_set scales = partner_types(d->profile, op, 1, x->type);
    bool is_like_x = ls_types_have(scales, x->type) && chance(d->dice, 70);
    parents[0] = parent;
    parents[1] = add_typed_source(d, &shape, is_like_x ? x->type : random_type(d->dice, scales));
    if (ls_types_have(partner_types(d->profile, op, 2, x->type), quantised) && chance(d->dice, 60))
        parents[node.parents.length++] = add_typed_source(d, &shape, quantised);
    return draft_add(d, &node);
}
