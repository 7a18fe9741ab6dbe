#include "oracle/case/edit.h"

#include "lib/ir/verify.h"
#include "oracle/case/instance.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

void *case_keep(test_case *c, const void *items, size_t count, size_t size) {
    return required(ls_arena_copy(&c->arena, items, count, size));
}

ls_list case_keep_list(test_case *c, ls_list list) {
    return (ls_list){list.length, case_keep(c, list.items, list.length, sizeof *list.items)};
}

test_case *case_copy(const test_case *c) {
    test_case *copy = required(case_new());
    memcpy(copy->settings, c->settings, sizeof c->settings);
    copy->outputs = c->outputs;
    for (size_t id = 0; id < c->node_count; id++)
        required(case_add_node(copy, &c->nodes[id]));
    for (size_t i = 0; i < c->expectation_count; i++)
        required(case_add_expectation(copy, &c->expectations[i]));
    return copy;
}

void case_set_source(test_case *c, size_t id, const ls_shape *shape, case_data data) {
    case_node *node = &c->nodes[id];
    source_layout kept = node->layout;
    if (kept.order_length != shape->rank)
        kept.order_length = 0;
    bool keeps_range = ls_op_is_source(node->op) && node->values.type == shape->type;
    domain values = keeps_range ? node->values : (domain){shape->type};
    *node = (case_node){.name = node->name,
                        .op = ls_op_is_source(node->op) ? node->op : LS_OP_PARAM,
                        .attrs.of[LS_KEY_SHAPE].list = case_keep_list(c, ls_shape_as_list(shape)),
                        .values = values,
                        .data = data,
                        .layout = kept,
                        .spelling = ls_op_is_source(node->op) ? node->spelling : 0};
}

static void renumber_list(test_case *c, ls_list *list, const int64_t *new_id, int64_t limit) {
    *list = case_keep_list(c, *list);
    int64_t *items = (int64_t *)list->items;
    for (size_t i = 0; i < list->length; i++)
        items[i] = items[i] >= 0 && items[i] < limit ? new_id[items[i]] : -1;
}

/* A parent that is not an earlier node becomes one that is no node at all. */
static void renumber(test_case *c, const int64_t *new_id) {
    for (size_t id = 0; id < c->node_count; id++) {
        renumber_list(c, &c->nodes[id].parents, new_id, (int64_t)id);
        c->nodes[id].unknown_parent = "_nobody";
    }
    renumber_list(c, &c->outputs, new_id, (int64_t)c->node_count);
    for (size_t i = 0; i < c->expectation_count; i++)
        if (c->expectations[i].kind != EXPECT_REFUSAL)
            c->expectations[i].node = new_id[c->expectations[i].node];
}

void case_redirect(test_case *c, int64_t from, int64_t to) {
    int64_t *new_id = required(calloc(c->node_count, sizeof *new_id));
    for (int64_t id = 0; id < (int64_t)c->node_count; id++)
        new_id[id] = id == from ? to : id;
    renumber(c, new_id);
    free(new_id);
}

bool *case_needed_nodes(const test_case *c, bool by_pins) {
    bool *needed = required(calloc(c->node_count, sizeof *needed));
    needed[0] = true;
    for (size_t i = 0; i < c->outputs.length; i++)
        needed[c->outputs.items[i]] = true;
    for (size_t i = 0; by_pins && i < c->expectation_count; i++)
        needed[c->expectations[i].node] = true;
    for (size_t id = c->node_count; id-- > 0;)
        for (size_t i = 0; needed[id] && i < c->nodes[id].parents.length; i++)
            if ((uint64_t)c->nodes[id].parents.items[i] < id)
                needed[c->nodes[id].parents.items[i]] = true;
    return needed;
}

void case_prune(test_case *c) {
    bool *needed = case_needed_nodes(c, true);
    int64_t *new_id = required(calloc(c->node_count, sizeof *new_id));
    int64_t count = 0;
    for (size_t id = 0; id < c->node_count; id++)
        new_id[id] = needed[id] ? count++ : -1;
    renumber(c, new_id);
    for (size_t id = 0; id < c->node_count; id++)
        if (needed[id])
            c->nodes[new_id[id]] = c->nodes[id];
    c->node_count = (size_t)count;
    free(needed);
    free(new_id);
}

ls_error case_refusal(const test_case *c) {
    instance built;
    require(instance_open(&built, c));
    ls_error refusal = {.kind = LS_OK};
    ls_verify_graph(built.graph, &refusal);
    instance_close(&built);
    return refusal;
}
