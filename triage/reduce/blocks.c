/* Shrinking an axis that is cut into blocks, whose number must shrink with it. */
#include "triage/reduce/reducer.h"

#include "lib/ref/cell.h"
#include "oracle/support/status.h"

void reshape_source(test_case *c, size_t id, ls_shape shape) {
    case_data data = c->nodes[id].data;
    int64_t count = ls_shape_count(&shape);
    if (data.words.length > (size_t)count)
        data.words.length = (size_t)count;
    if (data.kind == DATA_LISTED && (int64_t)data.words.length != count)
        data.kind = data.words.length > 0 ? DATA_CYCLE : DATA_IOTA;
    patch *patches = case_keep(c, data.patches, data.patch_count, sizeof *patches);
    size_t kept = 0;
    for (size_t i = 0; i < data.patch_count; i++)
        if (patches[i].index < count)
            patches[kept++] = patches[i];
    data.patches = patches;
    data.patch_count = kept;
    shape.type = c->nodes[id].values.type;
    case_set_source(c, id, &shape, data);
}

void refit_scales(test_case *c) {
    op_set ops = case_ops(c);
    for (int64_t done = 0; ops_have(ops, LS_OP_QUANTIZE) || ops_have(ops, LS_OP_DEQUANTIZE);) {
        ls_error refusal = case_refusal(c);
        if (refusal.kind != LS_SHAPE_MISMATCH || refusal.node <= done ||
            !ls_op_takes(c->nodes[refusal.node].op, LS_KEY_BLOCK))
            return;
        done = refusal.node;
        const case_node *node = &c->nodes[done];
        instance built;
        require(instance_open(&built, c));
        ls_shape x = ls_graph_node(built.graph, node->parents.items[0])->shape;
        instance_close(&built);
        int64_t axis = node->attrs.of[LS_KEY_AXIS].integer;
        bool has_axis = !ls_attrs_omit(&node->attrs, LS_KEY_AXIS);
        if (has_axis && (axis < -x.rank || axis >= x.rank))
            return;
        ls_shape scales =
            ls_shape_of_scales(&x, &node->attrs, has_axis ? ls_ref_axis(axis, x.rank) : -1);
        for (size_t i = 1; i < node->parents.length; i++)
            if (ls_op_is_source(c->nodes[node->parents.items[i]].op))
                reshape_source(c, (size_t)node->parents.items[i], scales);
    }
}

/* Changes every written extent that is the number of blocks, or the cells of them all. */
static bool try_blocks(reducer *r, int64_t old, int64_t block, int64_t count) {
    test_case *c = case_copy(r->best);
    for (size_t id = 0; id < c->node_count; id++) {
        if (!ls_op_takes(c->nodes[id].op, LS_KEY_SHAPE))
            continue;
        const ls_shape *was = best_shape(r, id);
        ls_shape shape = *was;
        for (int axis = 0; axis < shape.rank; axis++) {
            bool is_block = old == block && axis > 0 && was->extents[axis - 1] == old;
            if (was->extents[axis] == old * block)
                shape.extents[axis] = count * block;
            else if (was->extents[axis] == old && !is_block)
                shape.extents[axis] = count;
        }
        if (ls_op_is_source(c->nodes[id].op))
            reshape_source(c, id, shape);
        else
            c->nodes[id].attrs.of[LS_KEY_SHAPE].list = case_keep_list(c, ls_shape_as_list(&shape));
    }
    return propose(r, c, SAME_KIND);
}

/* `split` may have two axes, of blocks and of their cells, where `whole` has one. */
static bool try_fewer_blocks(reducer *r, ls_shape split, ls_shape whole) {
    int last = split.rank - 1;
    if (last < 1 || whole.rank != last || ls_shape_count(&split) == 0 ||
        whole.extents[last - 1] != split.extents[last - 1] * split.extents[last])
        return false;
    int64_t old = split.extents[last - 1];
    for (int64_t step = old - 1; step > 0 && split.extents[last] > 1; step /= 2)
        if (try_blocks(r, old, split.extents[last], old - step))
            return true;
    return false;
}

/* Stored signatures of F32 cases must not change, so those cases are left as they were reduced. */
void reduce_blocks(reducer *r) {
    for (size_t id = 0; id < r->sound && r->sound == r->best->node_count &&
                        case_types(r->best) != LS_ONLY(LS_F32) && reducer_has_time(r);
         id++) {
        const case_node *node = &r->best->nodes[id];
        if (node->op != LS_OP_RESHAPE)
            continue;
        ls_shape own = *best_shape(r, id);
        ls_shape parent = *best_shape(r, (size_t)node->parents.items[0]);
        if (!try_fewer_blocks(r, own, parent))
            try_fewer_blocks(r, parent, own);
    }
}
