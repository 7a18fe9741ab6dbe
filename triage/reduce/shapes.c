/* The pass that lowers ranks and shrinks extents. */
#include "triage/reduce/axes.h"

#include "lib/ir/schedule.h"
#include "lib/ref/cell.h"
#include "oracle/case/difference.h"
#include "oracle/support/status.h"

#include <stdlib.h>

enum {
    SMALL_EXTENT = 17, /* Every extent up to this one is tried. */
};

/*
 * Makes `extents` hold `count` cells by changing the first axis that allows it, or else by
 * flattening.
 */
static void refit_shape(test_case *c, ls_list *extents, int64_t count) {
    ls_shape shape = {0};
    ls_shape_from_list(&shape, *extents, NULL);
    for (int axis = 0; axis < shape.rank; axis++) {
        ls_shape fitted = shape;
        fitted.extents[axis] = 1;
        int64_t others = ls_shape_count(&fitted);
        if (others > 0 && count % others == 0) {
            fitted.extents[axis] = count / others;
            *extents = case_keep_list(c, ls_shape_as_list(&fitted));
            return;
        }
    }
    *extents = case_keep_list(c, (ls_list){1, &count});
}

static void refit_reshapes(test_case *c) {
    for (int64_t done = 0;;) {
        ls_error refusal = case_refusal(c);
        if (refusal.kind != LS_SHAPE_MISMATCH || refusal.node <= done ||
            c->nodes[refusal.node].op != LS_OP_RESHAPE)
            return;
        done = refusal.node;
        instance built;
        require(instance_open(&built, c));
        const ls_node *parent = ls_graph_node(built.graph, c->nodes[done].parents.items[0]);
        refit_shape(c, &c->nodes[done].attrs.of[LS_KEY_SHAPE].list, ls_shape_count(&parent->shape));
        instance_close(&built);
    }
}

void refit_to_axes(test_case *c) {
    refit_scales(c);
    refit_reshapes(c);
}

/* Returns false if that takes back the resizing of node `id`, as for the blocks of a scale. */
static bool refit(test_case *c, size_t id) {
    ls_list wanted = c->nodes[id].attrs.of[LS_KEY_SHAPE].list;
    refit_scales(c);
    bool is_kept = lists_equal(wanted, c->nodes[id].attrs.of[LS_KEY_SHAPE].list);
    refit_reshapes(c);
    return is_kept;
}

/*
 * A bug at the boundary between two leaves survives only if the grain shrinks along with the case.
 */
static bool try_resizing(reducer *r, const axis_id *groups, resizing change, int64_t old) {
    const int64_t *settings = r->best->settings;
    int64_t grain = settings[SETTING_GRAIN] ? settings[SETTING_GRAIN] : LS_DEFAULT_GRAIN;
    bool is_split = change.extent < old && grain < r->cells &&
                    (settings[SETTING_GRAIN] || settings[SETTING_THREADS] > 1);
    int64_t grains[] = {
        settings[SETTING_GRAIN],
        is_split ? 1 + (int64_t)((double)grain * (double)change.extent / (double)old) : 0, 2};
    for (size_t i = 0; i < (is_split ? 3 : 1); i++) {
        test_case *c = resized(r, groups, change);
        c->settings[SETTING_GRAIN] = grains[i];
        bool is_undone = r->sound == r->best->node_count && !refit(c, change.group / LS_MAX_RANK);
        // Merging can grow the tensors that have only one of the two axes, and so without end.
        if (is_undone || (old > 0 && size_of_case(c).cells > r->cells))
            case_free(c);
        else if (propose(r, c, SAME_KIND))
            return true;
    }
    return false;
}

/* Keeps the front or the back of the axis, so that a cell that matters is in one of them. */
static bool try_extent(reducer *r, const axis_id *groups, axis_id group, int64_t old,
                       int64_t extent) {
    bool may_list = extent == (old + 1) / 2 || r->cells <= FEW_CELLS;
    for (int form = 0; form < (may_list && extent < old ? 4 : 2); form++) {
        bool keeps_back = form % 2 == 1 && extent < old;
        if (try_resizing(r, groups,
                         (resizing){group, old, extent, keeps_back, false, NO_AXIS, form >= 2},
                         old))
            return true;
    }
    return false;
}

/* `*step` is the most to take off, and is left at what could be taken off. */
static bool shrink_extent(reducer *r, const axis_id *groups, axis_id group, int64_t old,
                          int64_t *step) {
    if (old == 0) // Test whether the axis has to be empty.
        return try_extent(r, groups, group, old, 1) || try_extent(r, groups, group, old, 2);
    for (int64_t extent = 1; extent < old && extent <= SMALL_EXTENT; extent++)
        if (try_extent(r, groups, group, old, extent))
            return true;
    if (old > SMALL_EXTENT && *step >= old && try_extent(r, groups, group, old, (old + 1) / 2))
        return true;
    // Taking off a power of two keeps the tail of every shorter vector.
    for (; *step > 0; *step /= 2)
        if (old - *step > SMALL_EXTENT && try_extent(r, groups, group, old, old - *step))
            return true;
    return false;
}

/* A bug may need a square shape, so axes that are merely equal also shrink together. */
static bool shrink_equals(reducer *r, axis_id *groups, axis_id group, int64_t old) {
    bool has_equals = false;
    for (axis_id other = group; other < r->sound * LS_MAX_RANK; other++) {
        const ls_shape *shape = best_shape(r, other / LS_MAX_RANK);
        if ((int)(other % LS_MAX_RANK) < shape->rank &&
            shape->extents[other % LS_MAX_RANK] == old) {
            has_equals |= groups[other] != group;
            groups[other] = group;
        }
    }
    return has_equals && old > 2 && shrink_extent(r, groups, group, old, &(int64_t){LS_MAX_CELLS});
}

static bool shrink_axis(reducer *r, size_t id, int axis, int64_t *step) {
    const ls_shape *shape = best_shape(r, id);
    if (axis >= shape->rank)
        return false;
    axis_id *groups = group_axes(r, TIE_EXTENTS);
    axis_id *roles = group_axes(r, TIE_ROLES);
    axis_id here = axis_of_node(id, axis);
    int64_t old = unit_of_group(r, groups, groups[here]);
    resizing drop = {here, old, 1, .drops = true, .absorber = NO_AXIS};
    resizing merge = {groups[here], old, 1, .drops = true};
    bool is_written = ls_op_takes(r->best->nodes[id].op, LS_KEY_SHAPE);
    merge.absorber = is_written && axis + 1 < shape->rank ? groups[here + 1] : NO_AXIS;
    bool is_first = groups[here] == here;
    bool shrunk = (roles[here] == here && try_resizing(r, roles, drop, old)) ||
                  (old > 1 && merge.absorber != NO_AXIS && try_resizing(r, groups, merge, 1)) ||
                  (is_first && shrink_extent(r, groups, here, old, step)) ||
                  (is_first && shrink_equals(r, groups, here, old));
    free(roles);
    free(groups);
    return shrunk;
}

/* Gives a source the shape that it is broadcast to, so that a broadcast stays only if it matters.
 */
static void spell_out(reducer *r, size_t id, size_t edge) {
    size_t source = (size_t)r->best->nodes[id].parents.items[edge];
    ls_shape shape = *best_shape(r, id);
    shape.type = best_shape(r, source)->type;
    if (!ls_op_is_source(r->best->nodes[source].op) ||
        ls_shape_equal(best_shape(r, source), &shape))
        return;
    test_case *c = case_copy(r->best);
    case_set_source(c, source, &shape, (case_data){DATA_UNIFORM, .seed = source});
    if (propose(r, c, SAME_KIND) || ls_shape_count(&shape) > FEW_CELLS || !best_value(r, source))
        return;
    const ls_tensor *value = best_value(r, source);
    float cells[FEW_CELLS];
    size_t count = (size_t)ls_shape_count(&shape);
    for (size_t i = 0; i < count; i++) {
        ls_ref_coordinates cell = ls_ref_coordinates_of(&shape, (int64_t)i);
        cells[i] = value->cells[ls_ref_broadcast_index(&value->shape, &shape, &cell)];
    }
    c = case_copy(r->best);
    case_set_source(c, source, &shape, (case_data){.words = {count, cells}});
    propose(r, c, SAME_KIND);
}

void reduce_shapes(reducer *r) {
    size_t before = r->accepted;
    for (size_t id = 0; id < r->sound && reducer_has_time(r); id++)
        for (int axis = 0; axis < LS_MAX_RANK; axis++)
            for (int64_t step = LS_MAX_CELLS; id < r->sound && shrink_axis(r, id, axis, &step);) {
            }
    for (size_t id = 0; r->accepted == before && id < r->sound && reducer_has_time(r); id++)
        for (size_t edge = 0; r->accepted == before && edge < r->best->nodes[id].parents.length;
             edge++)
            if (ls_op_is_elementwise(r->best->nodes[id].op))
                spell_out(r, id, edge);
}
