#include "lib/ir/gradient/gradient.h"

#include "lib/ir/gradient/rules.h"
#include "lib/tensor/error.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_TAPES = 256,
    LISTED = -2, /* The `index` of an entry that is about to get its node. */
};

static ls_var var_at(const ls_graph *graph, int64_t index) {
    return graph->nodes[index].id;
}

static void copy_written_node(ls_tape *t, int64_t id) {
    const ls_node *node = ls_graph_node(t->graph, id);
    ls_var *parents = ls_tape_allocate(t, node->parents.length, sizeof *parents);
    for (size_t i = 0; parents && i < node->parents.length; i++)
        parents[i] = var_at(t->graph, (int64_t)ls_graph_operand(t->graph, node, i));
    ls_tape_append(t, (ls_entry){node->op,
                                 {node->parents.length, parents},
                                 &node->attrs,
                                 .shape = node->shape,
                                 .index = (int64_t)t->graph->index_of[id]});
}

static void record(ls_tape *t) {
    const int64_t *seeds = t->seeds.items;
    for (size_t i = 0; i < t->seeds.length; i++)
        while (!ls_tape_has_failed(t) && (ls_var)t->count <= var_at(t->graph, seeds[i]))
            copy_written_node(t, (int64_t)t->count);
    t->written_count = t->count;
    for (size_t i = 0; !ls_tape_has_failed(t) && i < t->seeds.length; i += 2) {
        t->forward_id = var_at(t->graph, seeds[i]);
        ls_tape_give(t, t->forward_id, var_at(t->graph, seeds[i + 1]));
    }
    for (ls_var var = (ls_var)t->written_count; var-- > 0;) {
        t->forward_id = var;
        ls_pass_back(t, var);
    }
}

static ls_status find_tape(ls_graph *graph, ls_list seeds, ls_tape **found, ls_error *error) {
    int count = 0;
    for (*found = graph->tapes; *found; *found = (*found)->next, count++)
        if ((*found)->seeds.length == seeds.length &&
            memcmp((*found)->seeds.items, seeds.items, seeds.length * sizeof *seeds.items) == 0)
            return LS_OK;
    if (count == MOST_TAPES)
        return ls_fail(error, LS_TOO_LARGE, "a graph may have %d different lists of ys and dys",
                       MOST_TAPES);
    *found = ls_arena_new(&graph->arena, 1, sizeof **found);
    if (!*found)
        return ls_out_of_memory(error);
    **found = (ls_tape){graph, seeds, .next = graph->tapes};
    graph->tapes = *found;
    record(*found);
    return LS_OK;
}

/* A value that another node has already gets a copy, so that each gradient ends in its own step. */
static ls_var result_for(ls_tape *t, const ls_node *node) {
    ls_var x = var_at(t->graph, node->parents.items[0]);
    bool is_on_tape = t->entries && x < (ls_var)t->written_count;
    ls_var result = is_on_tape ? t->entries[x].adjoint : LS_NO_VAR;
    t->forward_id = x;
    if (result == LS_NO_VAR)
        return ls_tape_zeros(t, node->shape);
    if (t->entries[result].index < 0)
        return result;
    return ls_tape_add(t, LS_OP_RESHAPE, &result, 1,
                       &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(&node->shape)});
}

ls_status ls_record_gradient(ls_graph *graph, const ls_node *node, ls_tape **tape, ls_var *result,
                             ls_error *error) {
    ls_list seeds = {node->parents.length - 1, node->parents.items + 1};
    ls_status status = find_tape(graph, seeds, tape, error);
    if (status != LS_OK)
        return status;
    if (!ls_tape_has_failed(*tape))
        *result = result_for(*tape, node);
    const ls_error *failure = &(*tape)->error;
    return ls_tape_has_failed(*tape) ? ls_fail(error, failure->kind, "%s", failure->message)
                                     : LS_OK;
}

static int compare_vars(const void *a, const void *b) {
    return (*(const ls_var *)a > *(const ls_var *)b) - (*(const ls_var *)a < *(const ls_var *)b);
}

static ls_var *with_entry(ls_tape *tape, ls_var *list, size_t *count, ls_var var) {
    if (tape->entries[var].index != -1)
        return list;
    tape->entries[var].index = LISTED;
    list = ls_arena_grow(&tape->graph->arena, list, *count, sizeof *list);
    if (list)
        list[(*count)++] = var;
    return list;
}

ls_list ls_missing_entries(ls_tape *tape, ls_var result) {
    size_t count = 0;
    ls_var *missing = with_entry(tape, NULL, &count, result);
    for (size_t seen = 0; missing && seen < count; seen++) {
        ls_list parents = tape->entries[missing[seen]].parents;
        for (size_t i = 0; missing && i < parents.length; i++)
            missing = with_entry(tape, missing, &count, parents.items[i]);
    }
    if (missing)
        qsort(missing, count, sizeof *missing, compare_vars);
    return (ls_list){count, missing};
}
