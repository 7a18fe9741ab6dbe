#include "oracle/case/cut.h"

#include "oracle/case/expect.h"

#include <stdlib.h>
#include <string.h>

typedef struct cut_mark {
    bool was_output;
    size_t cut; /* the last cut that held the node; the fields below refer to that cut */
    int64_t new_id;
    bool is_read;
} cut_mark;

bool cutter_open(cutter *maker, const test_case *c, const ls_graph *graph,
                 ls_tensor *const *values) {
    *maker = (cutter){c, graph, values, calloc(c->node_count, sizeof(cut_mark)), 0};
    for (size_t i = 0; maker->marks && i < c->outputs.length; i++)
        maker->marks[c->outputs.items[i]].was_output = true;
    return maker->marks != NULL;
}

void cutter_close(cutter *maker) {
    free(maker->marks);
}

static bool place(cutter *maker, test_case *cut, int64_t id, const case_node *node) {
    cut_mark *mark = &maker->marks[id];
    *mark = (cut_mark){mark->was_output, maker->cuts, (int64_t)cut->node_count, false};
    return case_add_node(cut, node) != NULL;
}

/* Adds a source that holds a node's value. A const stays a const, since a runtime may treat it
 * differently. The first node of a case must be an input. */
static bool freeze(cutter *maker, test_case *cut, int64_t id) {
    const case_node *old = &maker->c->nodes[id];
    const ls_tensor *value = maker->values[maker->graph->index_of[id]];
    case_node frozen = {
        .name = old->name,
        .op = old->op == LS_OP_CONST ? LS_OP_CONST : LS_OP_PARAM,
        .attrs.of[LS_KEY_SHAPE].list = ls_shape_as_list(&ls_graph_node(maker->graph, id)->shape),
        .values = ls_op_is_source(old->op) ? old->values
                                           : (domain){ls_graph_node(maker->graph, id)->shape.type},
        .data = value ? (case_data){.words = words_of(value)} : old->data,
        .layout = old->layout,
        .spelling = ls_op_is_source(old->op) ? old->spelling : 0,
        .at = old->at};
    if (cut->node_count == 0 && frozen.op == LS_OP_CONST) {
        case_node unread = {.name = "_", .op = LS_OP_INPUT, .data.kind = DATA_IOTA};
        if (!case_add_node(cut, &unread))
            return false;
    }
    if (cut->node_count == 0)
        frozen.op = LS_OP_INPUT;
    return place(maker, cut, id, &frozen);
}

static bool keep(cutter *maker, test_case *cut, int64_t id) {
    const case_node *old = &maker->c->nodes[id];
    case_node node = *old;
    node.parents = (ls_list){0};
    for (size_t i = 0; i < old->parents.length; i++) {
        int64_t parent = old->parents.items[i];
        cut_mark *mark = &maker->marks[parent];
        if (mark->cut != maker->cuts && !freeze(maker, cut, parent))
            return false;
        mark->is_read = true;
        if (!case_list_append(cut, &node.parents, mark->new_id))
            return false;
    }
    return place(maker, cut, id, &node);
}

static bool fill(cutter *maker, test_case *cut, ls_list kept) {
    memcpy(cut->settings, maker->c->settings, sizeof cut->settings);
    for (size_t i = 0; i < kept.length; i++)
        if (!keep(maker, cut, kept.items[i]))
            return false;
    for (size_t i = 0; i < kept.length; i++) {
        const cut_mark *mark = &maker->marks[kept.items[i]];
        if ((mark->was_output || !mark->is_read) &&
            !case_list_append(cut, &cut->outputs, mark->new_id))
            return false;
    }
    return true;
}

test_case *case_cut(cutter *maker, ls_list kept) {
    maker->cuts++;
    test_case *cut = case_new();
    if (cut && fill(maker, cut, kept))
        return cut;
    case_free(cut);
    return NULL;
}
