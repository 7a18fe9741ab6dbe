#include "triage/reduce/axes.h"

#include "lib/ref/cell.h"

/* The shapes of one node before and after a resizing. */
typedef struct window {
    const ls_shape *old;
    unsigned members;  /* bit k: axis k is in the group */
    ls_shape shape;    /* The new shape, with the dropped axes still in it. */
    ls_shape narrowed; /* The new shape without the dropped axes. */
} window;

static window window_of(const reducer *r, const axis_id *groups, const resizing *change,
                        size_t id) {
    window w = {best_shape(r, id), .shape = *best_shape(r, id),
                .narrowed.type = best_shape(r, id)->type};
    int64_t old = best_shape(r, change->group / LS_MAX_RANK)->extents[change->group % LS_MAX_RANK];
    for (int axis = 0; axis < w.shape.rank; axis++) {
        axis_id group = groups[id * LS_MAX_RANK + (size_t)axis];
        int64_t *extent = &w.shape.extents[axis];
        w.members |= (unsigned)(group == change->group) << axis;
        if (group == change->group && (change->drops || change->unit == 0))
            *extent = change->extent;
        else if (group == change->group)
            *extent = *extent / change->unit * change->extent;
        else if (group == change->absorber && __builtin_mul_overflow(*extent, old, extent))
            *extent = INT64_MAX;
        if (group != change->group || !change->drops)
            w.narrowed.extents[w.narrowed.rank++] = *extent;
    }
    return w;
}

/* Where a cell of `from` lies in `to`, when the group's axes line up at one end; or -1. */
static int64_t moved_index(const ls_shape *from, const ls_shape *to, unsigned members,
                           bool keeps_back, int64_t index) {
    ls_ref_coordinates cell = ls_ref_coordinates_of(from, index);
    for (int axis = 0; axis < from->rank; axis++) {
        cell.at[axis] +=
            keeps_back && members >> axis & 1 ? to->extents[axis] - from->extents[axis] : 0;
        if (cell.at[axis] < 0 || cell.at[axis] >= to->extents[axis])
            return -1;
    }
    return ls_ref_index_of(to, &cell);
}

static case_data resized_data(reducer *r, test_case *c, size_t id, const window *w,
                              const resizing *change) {
    case_data data = c->nodes[id].data;
    int64_t count = ls_shape_count(&w->shape);
    int64_t old_count = ls_shape_count(w->old);
    if (count == old_count)
        return data;
    if (count == 0 || old_count == 0)
        return (case_data){DATA_UNIFORM, .seed = id};

    const ls_tensor *value = change->lists_cells ? best_value(r, id) : NULL;
    if (value) {
        float *cells = case_keep(c, value->cells, (size_t)count, sizeof *cells);
        for (int64_t i = 0; i < count; i++)
            cells[i] =
                value->cells[moved_index(&w->shape, w->old, w->members, change->keeps_back, i)];
        return (case_data){.words = {(size_t)count, cells}};
    }
    if (data.kind == DATA_LISTED)
        data.kind = DATA_CYCLE;
    if (data.words.length > (size_t)count)
        data.words.length = (size_t)count;
    patch *patches = case_keep(c, data.patches, data.patch_count, sizeof *patches);
    size_t kept = 0;
    for (size_t i = 0; i < data.patch_count; i++) {
        int64_t index =
            moved_index(w->old, &w->shape, w->members, change->keeps_back, patches[i].index);
        if (index >= 0)
            patches[kept++] = (patch){index, patches[i].word};
    }
    data.patches = patches;
    data.patch_count = kept;
    return data;
}

/* The number of an axis once those in `dropped` are gone, counted from the same end. */
static int64_t renumbered(int64_t axis, int rank, unsigned dropped) {
    int front = ls_ref_axis(axis, rank);
    int behind = axis < 0 ? rank - __builtin_popcount(dropped) : 0;
    int64_t number = front - __builtin_popcount(dropped & ((1U << front) - 1));
    return number < behind ? number - behind : number;
}

/* A list of lengths is about the last axes. `pads` goes through them twice. */
static ls_list lengths_without(test_case *c, ls_key key, ls_list list, int rank, unsigned dropped) {
    size_t axes = key == LS_KEY_PADS ? list.length / 2 : list.length;
    int64_t items[2 * LS_MAX_RANK];
    size_t count = 0;
    for (size_t i = 0; i < list.length; i++)
        if (!(dropped >> ((size_t)rank - axes + i % axes) & 1))
            items[count++] = list.items[i];
    return case_keep_list(c, (ls_list){count, items});
}

static void drop_from_attributes(test_case *c, case_node *node, int rank, unsigned dropped) {
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
        ls_value *value = &node->attrs.of[key];
        if (!ls_attrs_hold(&node->attrs, node->op, key))
            continue;
        if (ls_keys[key].kind == LS_KIND_AXIS)
            value->integer = renumbered(value->integer, rank, dropped);
        if (ls_keys[key].kind == LS_KIND_LENGTHS)
            value->list = lengths_without(c, key, value->list, rank, dropped);
        if (ls_keys[key].kind != LS_KIND_AXES)
            continue;
        int64_t axes[LS_MAX_RANK];
        size_t count = 0;
        for (size_t i = 0; i < value->list.length; i++)
            if (!(dropped >> ls_ref_axis(value->list.items[i], rank) & 1))
                axes[count++] = renumbered(value->list.items[i], rank, dropped);
        value->list = case_keep_list(c, (ls_list){count, axes});
    }
}

test_case *resized(reducer *r, const axis_id *groups, resizing change) {
    test_case *c = case_copy(r->best);
    for (size_t id = 0; id < r->sound; id++) {
        case_node *node = &c->nodes[id];
        window w = window_of(r, groups, &change, id);
        if (ls_op_is_source(node->op)) {
            if (change.drops)
                node->layout = layout_without_axes(&node->layout, w.members);
            case_set_source(c, id, &w.narrowed, resized_data(r, c, id, &w, &change));
            continue;
        }
        if (ls_op_takes(node->op, LS_KEY_SHAPE))
            node->attrs.of[LS_KEY_SHAPE].list = case_keep_list(c, ls_shape_as_list(&w.narrowed));
        window parent = window_of(r, groups, &change, (size_t)node->parents.items[0]);
        if (change.drops && parent.members)
            drop_from_attributes(c, node, parent.old->rank, parent.members);
    }
    return c;
}
