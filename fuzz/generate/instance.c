#include "fuzz/generate/instance.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "oracle/case/template.h"

enum {
    MOST_EXTENTS = DRAFT_MOST_NODES * LS_MAX_RANK,
};

/* What each distinct extent of the template's sources becomes. */
typedef struct resizing {
    size_t count;
    int64_t from[MOST_EXTENTS], to[MOST_EXTENTS];
    bool is_fixed[MOST_EXTENTS];
} resizing;

static size_t place_of(const resizing *map, int64_t extent) {
    size_t place = 0;
    while (place < map->count && map->from[place] != extent)
        place++;
    return place;
}

static ls_list extents_of(const case_node *node) {
    return node->attrs.of[LS_KEY_SHAPE].list;
}

/* Starts from the extents of `like`. Those of a const that lists its cells cannot change. */
static void find_extents(resizing *map, const test_case *pattern, const test_case *like) {
    for (size_t id = 0; id < pattern->node_count; id++) {
        const case_node *node = &pattern->nodes[id];
        for (size_t axis = 0; ls_op_is_source(node->op) && axis < extents_of(node).length; axis++) {
            int64_t extent = extents_of(node).items[axis];
            size_t place = place_of(map, extent);
            map->count += place == map->count;
            map->from[place] = extent;
            map->to[place] = extents_of(&like->nodes[id]).items[axis];
            map->is_fixed[place] |=
                extent == 1 || (node->op == LS_OP_CONST &&
                                (node->data.kind == DATA_LISTED || node->data.patch_count > 0));
        }
    }
}

static void change_extents(draft *d, resizing *map, bool is_fresh) {
    int64_t room = d->tensor_cells;
    size_t first = random_index(d->dice, map->count + 1);
    for (size_t i = 0; i < map->count; i++) {
        size_t place = (first + i) % map->count;
        int64_t *extent = &map->to[place];
        if (map->is_fixed[place] || (!is_fresh && chance(d->dice, 70)))
            continue;
        if (!is_fresh && chance(d->dice, 50))
            *extent += *extent > 1 && chance(d->dice, 50) ? -1 : 1;
        else
            *extent = chance(d->dice, 25) ? threshold_extent(d->dice, room)
                                          : random_extent(d->dice, room) * !chance(d->dice, 2);
        room = *extent > 0 && *extent < room ? room / *extent + 1 : 2;
    }
}

static ls_list resized(draft *d, const resizing *map, ls_list extents) {
    int64_t items[LS_MAX_RANK];
    for (size_t axis = 0; axis < extents.length; axis++) {
        size_t place = place_of(map, extents.items[axis]);
        items[axis] = place < map->count ? map->to[place] : extents.items[axis];
    }
    return draft_list(d, items, extents.length);
}

static void draw_data(draft *d, case_node *node, const case_node *old) {
    ls_shape shape;
    if (intended_shape(extents_of(node), &shape) != LS_OK)
        return;
    int64_t cells = cells_in(&shape);
    node->data = old && chance(d->dice, 80) ? old->data : random_data(d, cells);
    refit_data(d, &node->data, cells);
    if (old && chance(d->dice, 30))
        patch_data(d, &node->data, cells);
}

bool draw_instance(draft *d, const test_case *old) {
    const test_case *pattern = template_of(d->profile->template_text);
    if (old && !is_instance_of(old, pattern))
        old = NULL;
    resizing map = {0};
    find_extents(&map, pattern, old ? old : pattern);
    // The template's own extents are sure to fit together, whatever it reshapes.
    if (old || chance(d->dice, 95))
        change_extents(d, &map, !old);
    else
        d->tensor_cells = DRAFT_MOST_CELLS;

    for (size_t id = 0; id < pattern->node_count; id++) {
        case_node node = pattern->nodes[id];
        node.has_declared = false;
        if (ls_op_takes(node.op, LS_KEY_SHAPE))
            node.attrs.of[LS_KEY_SHAPE].list = resized(d, &map, extents_of(&node));
        if (ls_op_is_bound(node.op))
            draw_data(d, &node, old ? &old->nodes[id] : NULL);
        if (draft_add(d, &node) < 0)
            return false;
    }
    d->c->outputs = pattern->outputs;
    return true;
}
