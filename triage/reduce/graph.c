/* The passes that remove outputs, nodes and edges. */
#include "triage/reduce/reducer.h"

#include "oracle/case/expect.h"
#include "oracle/check/verdict.h"

#include <string.h>

ls_list list_without(test_case *c, ls_list list, size_t start, size_t end) {
    int64_t *items = (int64_t *)case_keep_list(c, list).items;
    memmove(items + start, items + end, (list.length - end) * sizeof *items);
    return (ls_list){list.length - (end - start), items};
}

static size_t at_most(size_t value, size_t most) {
    return value < most ? value : most;
}

static bool is_coarse_enough(const reducer *r, size_t stride) {
    return stride > 0 && r->best->node_count / stride <= r->parts && reducer_has_time(r);
}

static bool try_output(reducer *r, size_t id) {
    test_case *c = case_copy(r->best);
    c->outputs = (ls_list){1, (int64_t[]){(int64_t)id}};
    return propose(r, c, SAME_KIND);
}

static void drop_pins(reducer *r) {
    for (size_t i = 0;
         r->best->expectation_count > 1 && i < r->best->expectation_count && reducer_has_time(r);
         i++) {
        test_case *c = case_copy(r->best);
        c->expectations[0] = c->expectations[i];
        c->expectation_count = 1;
        propose(r, c, SAME_KIND);
    }
}

void reduce_outputs(reducer *r) {
    if (r->sound < r->best->node_count) {
        try_output(r, r->sound);
        return;
    }
    propose(r, case_copy(r->best), SAME_KIND); // Proposing an unchanged copy prunes it.
    drop_pins(r);
    if (r->best->expectation_count == 1 && r->best->expectations[0].kind != EXPECT_REFUSAL) {
        try_output(r, (size_t)r->best->expectations[0].node);
        return;
    }
    for (size_t stretch = r->best->outputs.length / 2; stretch > 0; stretch /= 2) {
        for (size_t start = 0; start + stretch <= r->best->outputs.length &&
                               stretch < r->best->outputs.length && reducer_has_time(r);) {
            test_case *c = case_copy(r->best);
            c->outputs = list_without(c, c->outputs, start, start + stretch);
            start += propose(r, c, SAME_KIND) ? 0 : stretch;
        }
    }
    // Ends the graph earlier, in long strides first.
    for (size_t stride = (r->best->node_count + 1) / 2; is_coarse_enough(r, stride); stride /= 2)
        for (size_t id = stride - 1; id + 1 < r->best->node_count && reducer_has_time(r);
             id += stride)
            try_output(r, id);
}

void freeze_node(reducer *r, test_case *c, size_t id, bool with_value) {
    const ls_tensor *value = with_value ? best_value(r, id) : NULL;
    case_set_source(c, id, best_shape(r, id),
                    value ? (case_data){.words = words_of(value)}
                          : (case_data){DATA_UNIFORM, .seed = id});
}

/* Makes params of the ops in a stretch of nodes, with their values or with generic data. */
static bool freeze(reducer *r, size_t start, size_t end, bool with_values) {
    test_case *c = case_copy(r->best);
    for (size_t id = start; id < end; id++)
        if (!ls_op_is_source(c->nodes[id].op))
            freeze_node(r, c, id, with_values);
    return propose(r, c, SAME_KIND);
}

/* The node of that name or else, for a step such as "y_sigmoid", the composite that it is named
 * after. Returns `r->sound` if there is neither. */
static size_t find_node(const reducer *r, const char *name) {
    size_t found = r->sound;
    for (size_t id = 0; name && id < r->sound; id++) {
        const case_node *node = &r->best->nodes[id];
        size_t length = strlen(node->name);
        if (strncmp(node->name, name, NAME_BYTES - 1) == 0)
            return id;
        if (ls_op_is_composite(node->op) && strncmp(node->name, name, length) == 0 &&
            name[length] == '_')
            found = id;
    }
    return found;
}

static bool try_stretch(reducer *r, size_t first, size_t last) {
    test_case *c = case_copy(r->best);
    c->outputs = (ls_list){1, (int64_t[]){(int64_t)last}};
    for (size_t id = first; id <= last; id++) {
        for (size_t i = 0; i < c->nodes[id].parents.length; i++) {
            size_t parent = (size_t)c->nodes[id].parents.items[i];
            if (parent < first && !ls_op_is_source(c->nodes[parent].op))
                case_set_source(c, parent, best_shape(r, parent),
                                (case_data){.words = words_of(best_value(r, parent))});
        }
    }
    return propose(r, c, ANY_KIND);
}

void isolate_suspect(reducer *r) {
    size_t last = find_node(r, r->job->suspect);
    if (last == r->sound || !best_value(r, last))
        return;
    if (!try_stretch(r, at_most(find_node(r, r->job->suspect_start), last), last))
        try_output(r, last);
}

static void freeze_nodes(reducer *r) {
    for (size_t stretch = (r->sound + 1) / 2; is_coarse_enough(r, stretch); stretch /= 2) {
        for (size_t start = 0; start < r->sound && reducer_has_time(r); start += stretch) {
            size_t end = at_most(start + stretch, r->sound);
            if (!freeze(r, start, end, false))
                freeze(r, start, end, true);
        }
    }
}

/* Lets an op's readers read one of its parents, or drops a part of a concat. */
static bool cut_edge(reducer *r, size_t id, size_t edge) {
    test_case *c = case_copy(r->best);
    int64_t parent = c->nodes[id].parents.items[edge];
    if ((uint64_t)parent < id)
        case_redirect(c, (int64_t)id, parent);
    if (propose(r, c, SAME_KIND))
        return true;
    c = case_copy(r->best);
    c->nodes[id].parents = list_without(c, c->nodes[id].parents, edge, edge + 1);
    return propose(r, c, SAME_KIND);
}

/* A param is plainer than a const, and the input plainer still if nothing else reads it. */
static void rebind(reducer *r, size_t id) {
    test_case *c = case_copy(r->best);
    if (c->nodes[id].op == LS_OP_CONST) {
        c->nodes[id].op = LS_OP_PARAM;
    } else if (c->nodes[id].op == LS_OP_PARAM) {
        for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
            for (size_t i = 0; i < node->parents.length; i++)
                if (node->parents.items[i] == 0) {
                    case_free(c);
                    return;
                }
        case_redirect(c, (int64_t)id, 0);
        c->nodes[0] = c->nodes[id];
        c->nodes[0].op = LS_OP_INPUT;
    }
    propose(r, c, SAME_KIND);
}

void reduce_graph(reducer *r) {
    reduce_gradients(r);
    freeze_nodes(r);
    for (size_t id = 1; id < r->best->node_count && is_coarse_enough(r, 1); id++) {
        size_t edges = r->best->nodes[id].parents.length;
        if (ls_op_is_source(r->best->nodes[id].op))
            rebind(r, id);
        for (size_t edge = 0; edge < edges && reducer_has_time(r) && !cut_edge(r, id, edge);
             edge++) {
        }
    }
}
