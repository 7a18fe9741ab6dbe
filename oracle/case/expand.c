#include "oracle/case/expand.h"

#include "oracle/case/edit.h"
#include "oracle/case/names.h"
#include "oracle/support/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct expander {
    const instance *built;
    test_case *made;
    int64_t *new_id;  /* By the old id. */
    int64_t *step_id; /* By index, for the steps of gradients. */
    name_table names;
} expander;

static void reserve_name(expander *x, const char *name) {
    token word = {.text = name, .length = strlen(name)};
    require(names_add(&x->names, &x->made->arena, &word, 0));
}

/* Makes a name for a step, such as "y_sigmoid", with a number after it if that is taken. */
static const char *step_name(expander *x, const char *stem, ls_op op) {
    char name[128];
    int length = snprintf(name, sizeof name, "%.36s_%s", stem, ls_ops[op].name);
    for (int number = 2; names_find(&x->names, name, strlen(name)) >= 0; number++)
        snprintf(name + length, sizeof name - (size_t)length, "%zu",
                 x->made->node_count + (size_t)number);
    const char *kept = case_keep(x->made, name, strlen(name) + 1, 1);
    reserve_name(x, kept);
    return kept;
}

static ls_list renumbered(expander *x, ls_list ids) {
    int64_t *items = (int64_t *)case_keep_list(x->made, ids).items;
    for (size_t i = 0; i < ids.length; i++)
        items[i] = x->new_id[items[i]];
    return (ls_list){ids.length, items};
}

static case_node node_with(expander *x, ls_op op, const ls_attrs *attrs) {
    case_node node = {.op = op, .attrs = *attrs};
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_op_takes(op, key) && ls_key_is_list(key))
            node.attrs.of[key].list = case_keep_list(x->made, node.attrs.of[key].list);
    return node;
}

static case_node node_of_step(expander *x, const ls_expansion *e, const ls_expanded_step *step,
                              const int64_t *id_of) {
    case_node node = node_with(x, step->op, &step->attrs);
    for (size_t i = 0; i < step->parent_count; i++)
        require(case_list_append(x->made, &node.parents, id_of[step->parents[i]]));
    if (node.op == LS_OP_CONST) {
        size_t count = (size_t)ls_shape_count(&step->shape);
        float *cells = required(ls_arena_new(&x->made->arena, count, sizeof *cells));
        ls_fill_const(e, step, cells);
        node.data.words = (word_list){count, cells};
        node.values.type = step->shape.type;
    }
    return node;
}

static void add_steps(expander *x, size_t id) {
    const case_node *old = &x->built->c->nodes[id];
    ls_expansion e;
    ls_node_expand(x->built->graph, ls_graph_node(x->built->graph, (int64_t)id), &e);
    int64_t id_of[LS_FIRST_STEP + LS_MOST_EXPANDED_STEPS] = {0};
    for (size_t i = 0; i < old->parents.length; i++)
        id_of[i] = x->new_id[old->parents.items[i]];
    for (ls_name name = LS_FIRST_STEP; name <= e.result; name++) {
        case_node node = node_of_step(x, &e, &e.steps[name - LS_FIRST_STEP], id_of);
        node.name = name == e.result ? old->name : step_name(x, old->name, node.op);
        node.at = old->at;
        id_of[name] = (int64_t)x->made->node_count;
        required(case_add_node(x->made, &node));
    }
}

/* A gradient's steps stand right before it, and the last is its result. */
static void add_backward_steps(expander *x, size_t id) {
    const ls_graph *graph = x->built->graph;
    const case_node *old = &x->built->c->nodes[id];
    for (size_t index = graph->index_of[id - 1] + 1; index < graph->index_of[id]; index++) {
        const ls_node *step = &graph->nodes[index];
        if (step->implicit)
            continue;
        case_node node = node_with(x, step->op, &step->attrs);
        for (size_t i = 0; i < step->parents.length; i++) {
            size_t parent = ls_graph_operand(graph, step, i);
            require(case_list_append(x->made, &node.parents,
                                     ls_node_is_step(&graph->nodes[parent])
                                         ? x->step_id[parent]
                                         : x->new_id[graph->nodes[parent].id]));
        }
        if (node.op == LS_OP_CONST) {
            size_t count = (size_t)ls_shape_count(&step->shape);
            node.data.words =
                (word_list){count, case_keep(x->made, step->cells, count, sizeof *step->cells)};
            node.values.type = step->shape.type;
        }
        node.name = index + 1 == graph->index_of[id] ? old->name : step_name(x, old->name, node.op);
        node.at = old->at;
        x->step_id[index] = (int64_t)x->made->node_count;
        required(case_add_node(x->made, &node));
    }
}

static void keep_node(expander *x, size_t id) {
    case_node node = x->built->c->nodes[id];
    node.parents = renumbered(x, node.parents);
    required(case_add_node(x->made, &node));
}

test_case *case_expand_nodes(const instance *built, const bool *is_expanded) {
    const test_case *c = built->c;
    expander x = {built, case_copy(c)};
    x.new_id = required(ls_arena_new(&x.made->arena, c->node_count, sizeof *x.new_id));
    x.step_id = required(ls_arena_new(&x.made->arena, built->graph->node_count, sizeof(int64_t)));
    x.made->nodes = NULL;
    x.made->node_count = 0;
    for (size_t id = 0; id < c->node_count; id++)
        reserve_name(&x, c->nodes[id].name);
    for (size_t id = 0; id < c->node_count; id++) {
        if (is_expanded[id] && c->nodes[id].op == LS_OP_GRADIENT)
            add_backward_steps(&x, id);
        else if (is_expanded[id])
            add_steps(&x, id);
        else
            keep_node(&x, id);
        x.new_id[id] = (int64_t)x.made->node_count - 1;
    }
    x.made->outputs = renumbered(&x, c->outputs);
    for (size_t i = 0; i < c->expectation_count; i++)
        if (c->expectations[i].kind != EXPECT_REFUSAL)
            x.made->expectations[i].node = x.new_id[c->expectations[i].node];
    names_free(&x.names);
    return x.made;
}

test_case *case_expand(const instance *built, op_set ops, size_t first, size_t end) {
    bool *is_expanded = required(calloc(built->c->node_count, sizeof *is_expanded));
    for (size_t id = first; id < end; id++)
        is_expanded[id] = ops_have(ops, built->c->nodes[id].op);
    test_case *made = case_expand_nodes(built, is_expanded);
    free(is_expanded);
    return made;
}
