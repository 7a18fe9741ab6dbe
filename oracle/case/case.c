#include "oracle/case/case.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

test_case *case_new(void) {
    test_case *c = calloc(1, sizeof *c);
    for (int key = 0; c && key < SETTING_TOTAL; key++)
        c->settings[key] = setting_table[key].unset;
    return c;
}

void case_free(test_case *c) {
    for (const mapping *file = c ? c->mappings : NULL; file; file = file->next)
        munmap(file->bytes, file->size);
    if (c)
        ls_arena_free(&c->arena);
    free(c);
}

case_node *case_add_node(test_case *c, const case_node *node) {
    case_node *nodes = ls_arena_grow(&c->arena, c->nodes, c->node_count, sizeof *nodes);
    if (!nodes)
        return NULL;
    c->nodes = nodes;
    nodes[c->node_count] = *node;
    return &nodes[c->node_count++];
}

expectation *case_add_expectation(test_case *c, const expectation *expect) {
    expectation *all = ls_arena_grow(&c->arena, c->expectations, c->expectation_count, sizeof *all);
    if (!all)
        return NULL;
    c->expectations = all;
    all[c->expectation_count] = *expect;
    return &all[c->expectation_count++];
}

bool case_list_append(test_case *c, ls_list *list, int64_t item) {
    int64_t *items = ls_arena_grow(&c->arena, (int64_t *)list->items, list->length, sizeof item);
    if (!items)
        return false;
    items[list->length++] = item;
    list->items = items;
    return true;
}

bool case_number_node(test_case *c, size_t id) {
    char name[24];
    int length = snprintf(name, sizeof name, "n%zu", id);
    c->nodes[id].name = ls_arena_copy(&c->arena, name, (size_t)length + 1, 1);
    return c->nodes[id].name != NULL;
}

op_set case_ops(const test_case *c) {
    op_set ops = NO_OPS;
    for (size_t id = 0; id < c->node_count; id++)
        if (!ls_op_is_source(c->nodes[id].op))
            ops_add(&ops, c->nodes[id].op);
    return ops;
}

case_dim *case_add_dim(test_case *c, const case_dim *dim) {
    case_dim *dims = ls_arena_grow(&c->arena, c->dims, c->dim_count, sizeof *dims);
    if (!dims)
        return NULL;
    c->dims = dims;
    dims[c->dim_count] = *dim;
    return &dims[c->dim_count++];
}

const case_dim *case_dim_at(const test_case *c, const case_node *node, size_t axis) {
    bool is_named = axis < node->dims.length && (uint64_t)node->dims.items[axis] < c->dim_count;
    return is_named ? &c->dims[node->dims.items[axis]] : NULL;
}

bool case_has_layouts(const test_case *c) {
    for (size_t id = 0; id < c->node_count; id++)
        if (layout_is_given(&c->nodes[id].layout))
            return true;
    return false;
}

bool case_names_files(const test_case *c) {
    for (size_t id = 0; id < c->node_count; id++)
        if (c->nodes[id].data.kind == DATA_FILE)
            return true;
    return false;
}

ls_shape source_shape(const case_node *source) {
    ls_shape shape;
    if (ls_shape_from_list(&shape, source->attrs.of[LS_KEY_SHAPE].list, NULL) != LS_OK)
        shape = (ls_shape){1, {0}};
    shape.type = source->values.type;
    return shape;
}

ls_type_set case_types(const test_case *c) {
    ls_type_set types = 0;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (ls_op_is_source(node->op))
            types |= LS_ONLY(node->values.type);
        else if (ls_op_takes(node->op, LS_KEY_TYPE))
            types |= LS_ONLY(ls_attrs_type(&node->attrs));
    }
    return types;
}
