#include "fuzz/generate/composites.h"

#include "fuzz/generate/attributes.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"

enum {
    TRIES = 40, /* The number of draws of the parents' shapes. */
};

/*
 * Draws a shape that takes most of its extents from the earlier parents, since parents share axes.
 */
static ls_shape related_shape(draft *d, const ls_shape *earlier, size_t count) {
    static const int ranks[] = {0, 1, 1, 1, 2, 2, 2, 2, 3, 4};
    ls_shape shape = {.rank = chance(d->dice, 10) ? earlier[0].rank : RANDOM_ITEM(d->dice, ranks)};
    int64_t largest = cells_in(&earlier[0]);
    int64_t row = earlier[0].rank > 0 ? earlier[0].extents[earlier[0].rank - 1] : 1;
    int64_t room = d->tensor_cells / (row > 0 && largest / row > row ? largest / row : row + 1) + 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        const ls_shape *model = &earlier[random_index(d->dice, count)];
        shape.extents[axis] = model->rank > 0 && chance(d->dice, 60)
                                  ? model->extents[random_index(d->dice, (size_t)model->rank)]
                                  : random_extent(d->dice, room);
    }
    return shape;
}

/* Redraws the shapes from `first` on until the node is well-formed and within the budget. */
static bool draw_shapes(draft *d, const case_node *node, ls_shape *shapes, size_t first) {
    size_t count = node->parents.length;
    for (int try = 0; try < (first < count ? TRIES : 1); try++) {
        bool fits = true;
        for (size_t i = first; i < count; i++) {
            shapes[i] = related_shape(d, shapes, i);
            shapes[i].type = shapes[0].type;
            fits &= cells_in(&shapes[i]) <= d->tensor_cells &&
                    ls_shape_check_limits(&shapes[i], NULL) == LS_OK;
        }
        ls_shape result;
        if (fits && intend(node, count, shapes, &result) == LS_OK &&
            cells_in(&result) <= d->tensor_cells)
            return true;
    }
    return false;
}

int64_t add_composite(draft *d, ls_op op, int64_t parent) {
    ls_shape shapes[LS_MOST_EXPANDED_PARENTS] = {d->shapes[parent]};
    int64_t *parents = draft_new(d, LS_MOST_EXPANDED_PARENTS, sizeof *parents);
    for (int64_t i = 0; i < LS_MOST_EXPANDED_PARENTS; i++)
        parents[i] = i;
    case_node node = {.op = op,
                      .parents = {(size_t)ls_ops[op].arity, parents},
                      .attrs = random_attrs(d, op, &shapes[0])};
    if (!draw_shapes(d, &node, shapes, 1))
        return -1;
    for (int i = 0; i < ls_ops[op].optional_parents && chance(d->dice, 70); i++) {
        size_t added = node.parents.length++;
        node.parents.length -= !draw_shapes(d, &node, shapes, added);
    }

    size_t node_count = d->c->node_count;
    bool is_wired = true;
    parents[0] = parent;
    for (size_t i = 1; is_wired && i < node.parents.length; i++) {
        parents[i] = add_typed_source(d, &shapes[i], shapes[i].type);
        is_wired = parents[i] >= 0;
    }
    int64_t id = is_wired ? draft_add(d, &node) : -1;
    if (id < 0)
        d->c->node_count = node_count;
    return id;
}
