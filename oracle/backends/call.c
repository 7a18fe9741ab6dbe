#include "oracle/backends/call.h"

#include "lib/tensor/storage.h"

typedef struct placed_source {
    buffer placed;
    uint64_t digest;
    bool shared; /* An output shares this buffer. */
} placed_source;

static bool add_input(call *made, const ls_tensor **inputs, int64_t id) {
    placed_source *source = &made->sources[id];
    if (!source->placed.tensor) {
        const ls_tensor *value = made->built->sources[id];
        if (!buffer_open(&source->placed, &value->shape, placing_of_source(&made->request, id)))
            return false;
        buffer_fill(&source->placed, value);
        source->digest = region_digest(&source->placed.memory);
    }
    inputs[made->request.input_count++] = source->placed.tensor;
    return true;
}

static bool add_inputs(call *made, route way) {
    const test_case *c = made->built->c;
    ls_list parents = c->nodes[made->results.items[0]].parents;
    size_t count = route_is_direct(way) ? parents.length : made->built->input_count;
    const ls_tensor **inputs = ls_arena_new(&made->arena, count, sizeof(ls_tensor *));
    made->request.inputs = inputs;

    bool added = inputs != NULL;
    if (!route_is_direct(way)) {
        for (size_t id = 0; added && id < c->node_count; id++)
            added = !ls_op_is_bound(c->nodes[id].op) || add_input(made, inputs, (int64_t)id);
    } else {
        for (size_t i = 0; added && i < parents.length; i++)
            added = add_input(made, inputs, parents.items[i]);
    }
    return added;
}

/* Finds a source whose buffer can hold the result: a parent of it or, failing that, the input. */
static placed_source *find_host(call *made, int64_t result, const ls_shape *shape) {
    ls_list parents = made->built->c->nodes[result].parents;
    for (size_t i = 0; i <= parents.length; i++) {
        placed_source *source = &made->sources[i < parents.length ? parents.items[i] : 0];
        const ls_tensor *tensor = source->placed.tensor;
        if (tensor && !source->shared && !tensor->strided &&
            tensor->count == ls_shape_count(shape) && tensor->shape.type == shape->type)
            return source;
    }
    return NULL;
}

static bool add_output(call *made, const backend *b, size_t index) {
    const test_case *c = made->built->c;
    int64_t id = made->results.items[index];
    const ls_shape *shape = &ls_graph_node(made->built->graph, id)->shape;
    buffer *placed = &made->output_buffers[index];
    placed_source *host =
        backend_setting(b, c, SETTING_INPLACE) ? find_host(made, id, shape) : NULL;
    if (host) {
        host->shared = true;
        placed->tensor = ls_tensor_wrap((size_t)shape->rank, shape->extents, NULL,
                                        host->placed.tensor->cells, NULL);
        ls_tensor_set_type(placed->tensor, shape->type, NULL);
    } else {
        placing where = made->request.where;
        where.arrangement = PLACED_ROW_MAJOR;
        buffer_open(placed, shape, where);
    }
    made->request.outputs[index] = placed->tensor;
    return placed->tensor != NULL;
}

bool call_open(call *made, const backend *b, const instance *built, call_mode how,
               ls_list results) {
    placing where = {(placement)(backend_setting(b, built->c, SETTING_LAYOUT) + how.stepping),
                     backend_setting(b, built->c, SETTING_OFFSET), how.side,
                     b->supports ? b->supports->alignment : 1};
    *made = (call){.request = {built->c, how.variant, .where = where,
                               .takes_layouts = b->settings >> SETTING_LAYOUT & 1},
                   .results = results,
                   .built = built};
    made->sources = ls_arena_new(&made->arena, built->c->node_count, sizeof(placed_source));
    made->output_buffers = ls_arena_new(&made->arena, results.length, sizeof(buffer));
    made->request.outputs = ls_arena_new(&made->arena, results.length, sizeof(ls_tensor *));
    if (!made->sources || !made->output_buffers || !made->request.outputs)
        return false;
    made->request.output_count = results.length;

    bool placed = add_inputs(made, how.route);
    for (size_t i = 0; placed && !route_allocates(how.route) && i < results.length; i++)
        placed = add_output(made, b, i);
    return placed;
}

void call_close(call *made) {
    for (size_t i = 0; i < made->request.output_count; i++) {
        if (made->request.outputs[i] != made->output_buffers[i].tensor)
            ls_tensor_free(made->request.outputs[i]);
        buffer_close(&made->output_buffers[i]);
    }
    for (size_t id = 0; made->sources && id < made->built->c->node_count; id++)
        buffer_close(&made->sources[id].placed);
    ls_arena_free(&made->arena);
}

int64_t call_changed_source(const call *made) {
    for (size_t id = 0; id < made->built->c->node_count; id++) {
        const placed_source *source = &made->sources[id];
        if (source->placed.tensor && !source->shared &&
            region_digest(&source->placed.memory) != source->digest)
            return (int64_t)id;
    }
    return -1;
}

int64_t call_dirty_padding(const call *made) {
    for (size_t i = 0; i < made->request.output_count; i++) {
        const ls_tensor *result = made->request.outputs[i];
        if (result->owns_cells ? !ls_storage_padding_is_clean(result->cells, result->count)
                               : !region_margins_are_clean(&made->output_buffers[i].memory))
            return made->results.items[i];
    }
    for (size_t id = 0; id < made->built->c->node_count; id++)
        if (!region_margins_are_clean(&made->sources[id].placed.memory))
            return (int64_t)id;
    return -1;
}
