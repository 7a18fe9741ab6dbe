#include "fuzz/generate/instance.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/large.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/ties.h"
#include "oracle/case/edit.h"
#include "oracle/case/template.h"

#include <math.h>

/* The template's dims, and the value that each is to have. */
typedef struct resizing {
    const test_case *pattern;
    const tie *ties;
    int64_t values[MOST_DIMS];
} resizing;

static ls_list extents_of(const case_node *node) {
    return node->attrs.of[LS_KEY_SHAPE].list;
}

static int64_t least_value(const case_dim *dim) {
    return (dim->least + dim->multiple - 1) / dim->multiple * dim->multiple;
}

/* The least value that the dim allows, apart from 0. */
static int64_t unit_of(const case_dim *dim) {
    return dim->least > 0 ? least_value(dim) : dim->multiple;
}

static bool is_pinned(const case_dim *dim) {
    return least_value(dim) + dim->multiple > dim->most;
}

/* A dim, narrowed to the values that its followers allow. */
static case_dim dim_at(const resizing *map, size_t index) {
    case_dim dim = map->pattern->dims[index];
    for (int64_t own = dim.multiple;
         map->ties[index].multiple && dim.multiple % map->ties[index].multiple;)
        dim.multiple += own;
    return dim;
}

static bool is_drawn(const resizing *map, size_t index) {
    case_dim dim = dim_at(map, index);
    return map->ties[index].ratio == 0 && !is_pinned(&dim);
}

/*
 * A value that the dim allows, near `extent`. An extent that is too large wraps round to the least
 * value, so that the greatest is not drawn nearly every time.
 */
static int64_t fitted(const case_dim *dim, int64_t extent) {
    int64_t least = least_value(dim);
    int64_t steps = extent > least ? (extent - least) / dim->multiple : 0;
    return least + steps % ((dim->most - least) / dim->multiple + 1) * dim->multiple;
}

/* Redraws the dims. The budget of cells applies only to their growth beyond their least values. */
static void change_extents(draft *d, resizing *map, bool is_fresh) {
    size_t count = map->pattern->dim_count;
    int64_t room = d->tensor_cells;
    double budget = (double)room;
    size_t first = random_index(d->dice, count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % count;
        if (map->ties[index].ratio > 0)
            continue;
        const case_dim narrowed = dim_at(map, index);
        const case_dim *dim = &narrowed;
        int64_t *extent = &map->values[index];
        budget *= (double)unit_of(dim);
        if (is_pinned(dim) || (!is_fresh && chance(d->dice, 70)))
            continue;
        int64_t steps = (*extent - least_value(dim)) / dim->multiple + (dim->least > 0);
        if (!is_fresh && chance(d->dice, 50))
            steps += steps > 1 && chance(d->dice, 50) ? -1 : 1;
        else
            steps = chance(d->dice, 25) ? threshold_extent(d->dice, room)
                                        : random_extent(d->dice, room) * !chance(d->dice, 2);
        *extent = fitted(dim, least_value(dim) + (steps - (dim->least > 0)) * dim->multiple);
        room = steps > 0 && steps < room ? room / steps + 1 : 2;
    }
    d->tensor_cells = (int64_t)fmin(budget, DRAFT_MOST_CELLS);
}

/* How the work grows with the dims depends on the graph, so their product is drawn from a wide
 * range, and most drafts are then too large or too small to be kept. */
static void draw_large_extents(draft *d, resizing *map) {
    int64_t drawn[MOST_DIMS];
    size_t count = 0;
    double product = ldexp(d->profile->large_work, (int)random_between(d->dice, -8, 8));
    for (size_t i = 0; i < map->pattern->dim_count; i++) {
        count += is_drawn(map, i);
        if (!is_drawn(map, i) && map->ties[i].ratio == 0)
            product /= fmax((double)map->values[i], 1);
    }
    large_extents(d->dice, product, drawn, count);
    for (size_t i = 0; i < map->pattern->dim_count; i++) {
        case_dim dim = dim_at(map, i);
        if (is_drawn(map, i))
            map->values[i] = fitted(&dim, drawn[--count]);
    }
    d->tensor_cells = large_budget(INFINITY);
}

static void draw_data(draft *d, case_node *node, const case_node *old) {
    ls_shape shape;
    if (intended_shape(extents_of(node), &shape) != LS_OK)
        return;
    int64_t cells = cells_in(&shape);
    node->data = old && chance(d->dice, 80) ? old->data : random_data(d, node->values, cells);
    refit_data(d, &node->data, cells);
    if (old && chance(d->dice, 30))
        patch_data(d, node->values, &node->data, cells);
}

bool draw_instance(draft *d, const test_case *old) {
    const test_case *pattern = template_of(d->profile->template_text);
    if (old && !is_instance_of(old, pattern))
        old = NULL;
    resizing map = {pattern, ties_of(d->profile->template_text)};
    for (size_t i = 0; i < pattern->dim_count; i++)
        map.values[i] = dim_in_instance(old ? old : pattern, pattern, &pattern->dims[i]);
    // The template's own extents are sure to fit together, whatever it reshapes.
    if (d->profile->large_work > 0)
        draw_large_extents(d, &map);
    else if (old || chance(d->dice, 95))
        change_extents(d, &map, !old);
    else
        d->tensor_cells = DRAFT_MOST_CELLS;
    follow_ties(map.ties, pattern->dim_count, map.values);
    for (size_t i = 0; i < pattern->dim_count; i++)
        if (map.ties[i].ratio > 0 && !dim_allows(&pattern->dims[i], map.values[i]))
            return false;

    for (size_t id = 0; id < pattern->node_count; id++) {
        case_node node = pattern->nodes[id];
        node.has_declared = false;
        int64_t items[LS_MAX_RANK];
        if (ls_op_takes(node.op, LS_KEY_SHAPE))
            node.attrs.of[LS_KEY_SHAPE].list =
                case_keep_list(d->c, extents_for(pattern, &node, map.values, items));
        if (ls_op_is_bound(node.op))
            draw_data(d, &node, old ? &old->nodes[id] : NULL);
        if (draft_add(d, &node) < 0)
            return false;
    }
    d->c->outputs = pattern->outputs;
    return true;
}
