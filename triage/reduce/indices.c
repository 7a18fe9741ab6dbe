/* Keeping indices inside their axes, and the pass that makes them plain. */
#include "triage/operands.h"

#include "lib/ref/cell.h"
#include "oracle/support/status.h"
#include "triage/reduce/reducer.h"

#include <stdlib.h>

/* The source that gives a node its indices, or SIZE_MAX. */
static size_t index_source(const test_case *c, size_t id) {
    size_t edge = ls_ops[c->nodes[id].op].index_parent;
    size_t parent = edge > 0 ? (size_t)c->nodes[id].parents.items[edge] : 0;
    return edge > 0 && ls_op_is_source(c->nodes[parent].op) ? parent : SIZE_MAX;
}

/* An index keeps its sign. */
static float wrapped(const ls_node *reader, int64_t extent, domain values, float cell) {
    int64_t index = ls_integer_of(cell);
    if (!is_ignored_index(reader, index))
        index = index < 0 ? (index + 1) % extent - 1 : index % extent;
    return domain_nearest(values, (double)index);
}

static domain narrowed(domain values, int64_t extent) {
    int64_t least = values.has_range ? ls_integer_of(values.least) : 0;
    int64_t most = values.has_range ? ls_integer_of(values.most) : extent;
    least = least < -extent ? -extent : least;
    most = most >= extent ? extent - 1 : most;
    if (least > most)
        least = most = most < 0 ? -1 : 0;
    return (domain){values.type, true, ls_integer_cell(least), ls_integer_cell(most)};
}

static void bring_inside(test_case *c, case_node *source, const ls_node *reader, int64_t extent) {
    case_data *data = &source->data;
    bool is_listed = data->kind == DATA_LISTED || data->kind == DATA_CYCLE;
    source->values = is_listed ? (domain){source->values.type} : narrowed(source->values, extent);
    if (data->kind == DATA_FILE)
        *data = (case_data){DATA_IOTA};
    float *words = case_keep(c, data->words.items, data->words.length, sizeof *words);
    for (size_t i = 0; i < data->words.length; i++)
        words[i] = wrapped(reader, extent, source->values, words[i]);
    patch *patches = case_keep(c, data->patches, data->patch_count, sizeof *patches);
    for (size_t i = 0; i < data->patch_count; i++)
        patches[i].word = wrapped(reader, extent, source->values, patches[i].word);
    data->words.items = words;
    data->patches = patches;
}

void refit_indices(test_case *c) {
    instance built;
    require(instance_open(&built, c));
    for (size_t id = 0; id < c->node_count; id++) {
        size_t source = index_source(c, id);
        if (source == SIZE_MAX)
            continue;
        const ls_node *node = ls_graph_node(built.graph, (int64_t)id);
        const ls_shape *x = &ls_graph_node(built.graph, c->nodes[id].parents.items[0])->shape;
        int64_t extent = x->extents[indexed_axis(built.graph, node)];
        if (extent > 0)
            bring_inside(c, &c->nodes[source], node, extent < INT32_MAX ? extent : INT32_MAX);
    }
    instance_close(&built);
}

/* Tries each index counted from the front or, with `spreads`, equal to its own coordinate. An x
 * that is too short for that grows. */
static bool try_indices(reducer *r, size_t id, size_t source, bool spreads) {
    const ls_node *node = ls_graph_node(r->built.graph, (int64_t)id);
    size_t parent = (size_t)r->best->nodes[id].parents.items[0];
    ls_shape x = *best_shape(r, parent);
    const ls_shape *shape = best_shape(r, source);
    int axis = indexed_axis(r->built.graph, node);
    size_t count = (size_t)ls_shape_count(shape);
    test_case *c = case_copy(r->best);
    float *cells = required(ls_arena_new(&c->arena, count, sizeof *cells));
    source_fill(&c->nodes[source], (int64_t)count, 0, cells);
    for (size_t i = 0; i < count; i++) {
        int64_t index = ls_integer_of(cells[i]);
        if (spreads)
            cells[i] = ls_integer_cell(ls_ref_coordinates_of(shape, (int64_t)i).at[axis]);
        else if (index < 0 && !is_ignored_index(node, index))
            cells[i] = ls_integer_cell(index + x.extents[axis]);
    }
    c->nodes[source].values = (domain){shape->type};
    c->nodes[source].data = (case_data){.words = {count, cells}};
    if (spreads && x.extents[axis] < shape->extents[axis] && ls_op_is_source(c->nodes[parent].op)) {
        x.extents[axis] = shape->extents[axis];
        reshape_source(c, parent, x);
    }
    return propose(r, c, SAME_KIND);
}

void reduce_indices(reducer *r) {
    for (size_t id = 0; id < r->sound && !(r->operands & HAS_BAD_INDEX) && reducer_has_time(r);
         id++) {
        size_t source = index_source(r->best, id);
        if (source == SIZE_MAX || ls_shape_count(best_shape(r, id)) == 0)
            continue;
        bool scatters = ls_ops[r->best->nodes[id].op].rule == LS_RULE_SCATTER;
        if (!(r->operands & HAS_REPEATED_INDEX && scatters && try_indices(r, id, source, true)) &&
            r->operands & HAS_NEGATIVE_INDEX)
            try_indices(r, id, source, false);
    }
}
