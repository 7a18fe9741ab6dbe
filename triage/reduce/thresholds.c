#include "triage/reduce/thresholds.h"

#include "triage/reduce/axes.h"
#include "triage/traits.h"

#include <stdlib.h>

typedef struct axis_search {
    reducer *r;
    const axis_id *groups;
    axis_id group;
    int64_t unit; /* The least extent in the group. The others are multiples of it. */
} axis_search;

/* A cell that matters may have to stay near the front, or near the back. */
static unsigned answer_at(const axis_search *s, int64_t extent) {
    unsigned answers = 0;
    for (int keeps_back = 0; keeps_back < 2 && !(answers & CASE_FAILS); keeps_back++) {
        test_case *c =
            resized(s->r, s->groups,
                    (resizing){s->group, s->unit, extent, keeps_back, .absorber = NO_AXIS});
        refit_to_axes(c);
        answers |= reducer_ask(s->r, c);
        case_free(c);
    }
    return answers & CASE_FAILS ? CASE_FAILS : answers;
}

/* A reduction that ran to its end has left the least extent, which one test confirms. */
static int64_t bisect(const axis_search *s) {
    int64_t failing = s->unit;
    if (answer_at(s, failing - 1) == CASE_PASSES)
        return failing;
    for (int64_t passing = 0; passing + 1 < failing;) {
        int64_t middle = passing + (failing - passing) / 2;
        *(answer_at(s, middle) == CASE_FAILS ? &failing : &passing) = middle;
    }
    return failing;
}

/* Tries the next few extents, and the next that fill whole vectors or tiles, in rising order. */
static void look_above(const axis_search *s, int64_t least, int64_t factor, threshold *found) {
    int64_t extent = least + 1;
    for (int64_t multiple = 4; extent <= 2 * least && !found->passes_at;) {
        unsigned answer = answer_at(s, extent);
        found->has_greater |= answer == CASE_FAILS;
        found->passes_at = answer == CASE_PASSES ? extent * factor : 0;
        while (extent >= least + 3 && extent % multiple == 0)
            multiple *= multiple < 64 ? 2 : 8;
        int64_t next = extent < least + 3 ? extent + 1 : (extent / multiple + 1) * multiple;
        extent = extent < 2 * least && next > 2 * least ? 2 * least : next;
    }
}

static threshold threshold_of(reducer *r, const axis_id *groups, size_t id, int axis) {
    axis_id group = groups[axis_of_node(id, axis)];
    axis_search s = {r, groups, group, unit_of_group(r, groups, group)};
    int64_t factor = best_shape(r, id)->extents[axis] / s.unit;
    int64_t least = s.unit > 1 ? bisect(&s) : 1;
    threshold found = {id, axis, least * factor};
    look_above(&s, least, factor, &found);
    return found;
}

static bool has_group(const threshold_list *list, const axis_id *groups, axis_id axis) {
    for (const threshold *each = list->items; each < list->items + list->count; each++)
        if (groups[axis_of_node(each->node, each->axis)] == groups[axis])
            return true;
    return false;
}

/* An op's result counts only if no source is long, since its extents mostly follow from theirs. */
static void add_thresholds(reducer *r, const axis_id *groups, bool of_sources,
                           threshold_list *list) {
    for (size_t id = 0; id < r->best->node_count; id++) {
        const ls_shape *shape = best_shape(r, id);
        ls_op op = r->best->nodes[id].op;
        if (ls_op_is_source(op) != of_sources || !ls_op_takes(op, LS_KEY_SHAPE) ||
            ls_shape_count(shape) == 0)
            continue;
        for (int axis = 0; axis < shape->rank && list->count < MOST_THRESHOLDS; axis++) {
            if (shape->extents[axis] < LONG_EXTENT ||
                has_group(list, groups, axis_of_node(id, axis)) ||
                unit_of_group(r, groups, groups[axis_of_node(id, axis)]) == 0)
                continue;
            threshold found = threshold_of(r, groups, id, axis);
            if (found.least > 1)
                list->items[list->count++] = found;
        }
    }
}

threshold_list find_thresholds(const test_case *c, const reduce_job *job) {
    threshold_list list = {0};
    reducer r;
    if (reducer_start_untested(&r, c, job)) {
        axis_id *groups = group_axes(&r, TIE_EXTENTS);
        add_thresholds(&r, groups, true, &list);
        if (list.count == 0)
            add_thresholds(&r, groups, false, &list);
        free(groups);
    }
    reducer_end(&r);
    return list;
}
