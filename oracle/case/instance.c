#include "oracle/case/instance.h"

#include "lib/ir/builder.h"

#include <stdlib.h>

static ls_node to_ir(const case_node *node) {
    ls_node result = {.op = node->op,
                      .parents = node->parents,
                      .attrs = node->attrs,
                      .has_declared = node->has_declared,
                      .declared = node->declared};
    if (ls_op_is_source(node->op)) {
        ls_shape shape = source_shape(node);
        result.attrs.of[LS_KEY_TYPE].integer = shape.type;
        result.value_count = data_count(&node->data, ls_shape_count(&shape));
    }
    return result;
}

bool instance_open(instance *built, const test_case *c) {
    *built = (instance){.c = c,
                        .graph = ls_graph_new(NULL),
                        .sources = calloc(c->node_count, sizeof(ls_tensor *)),
                        .inputs = calloc(c->node_count, sizeof(ls_tensor *))};
    if (!built->graph || !built->sources || !built->inputs)
        return false;
    ls_status status = LS_OK;
    for (size_t id = 0; status == LS_OK && id < c->node_count; id++) {
        ls_node node = to_ir(&c->nodes[id]);
        status = ls_graph_record(built->graph, &node, true, NULL);
    }
    return status != LS_OUT_OF_MEMORY;
}

bool instance_load(instance *built, int64_t run) {
    built->input_count = 0;
    for (size_t id = 0; id < built->c->node_count; id++) {
        ls_node *node = ls_graph_node(built->graph, (int64_t)id);
        bool is_const = node->op == LS_OP_CONST;
        ls_tensor **source = &built->sources[id];
        bool is_left = built->leaves_files && data_is_plain_file(&built->c->nodes[id].data);
        if (!ls_op_is_source(node->op) || (is_const && (*source || is_left)))
            continue;
        if (!*source)
            *source = ls_tensor_allocate(&node->shape, NULL);
        if (!*source)
            return false;
        source_fill(&built->c->nodes[id], (*source)->count, is_const ? 0 : run, (*source)->cells);
        if (is_const)
            node->cells = (*source)->cells;
        else
            built->inputs[built->input_count++] = *source;
    }
    return true;
}

void instance_close(instance *built) {
    for (size_t id = 0; built->sources && id < built->c->node_count; id++)
        ls_tensor_free(built->sources[id]);
    free(built->sources);
    free(built->inputs);
    ls_graph_free(built->graph);
    *built = (instance){0};
}
