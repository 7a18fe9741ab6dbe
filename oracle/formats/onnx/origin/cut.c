#include "oracle/formats/onnx/origin/cut.h"

#include "oracle/formats/onnx/origin/extract.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

static void take_whole(origin_cut *cut, const test_case *c) {
    const onnx_origin *o = c->origin;
    cut->bytes = onnx_pack(&o->model->base, &cut->length);
    cut->file = o->is_file ? o->file : NULL;
    for (size_t i = 0; i < c->outputs.length && i < o->model->graph->n_output; i++)
        cut->output_names[i] = o->model->graph->output[i]->name;
    for (size_t id = 0; id < c->node_count; id++) {
        const origin_value *value = origin_value_of(o, c->nodes[id].name);
        if (ls_op_is_bound(c->nodes[id].op) && value && value->input)
            cut->input_names[id] = value->name;
    }
}

/* A backend would round these in its own way, and so give the cut other operands than the case has.
 */
static bool is_folded_float(const onnx_origin *o, const origin_value *value) {
    return ls_is_float(value->shape.type) && value->producer >= 0 &&
           o->reads[value->producer].length > 0;
}

static bool extract_case(extraction *e, const test_case *c, const ls_graph *graph) {
    for (size_t id = 0; id < c->node_count; id++) {
        const case_node *node = &c->nodes[id];
        const origin_value *value = origin_value_of(c->origin, node->name);
        if (!value)
            continue;
        extract_expect(e, value);
        if (ls_op_is_bound(node->op))
            extract_offer_input(e, value, &ls_graph_node(graph, (int64_t)id)->shape, true);
        else if (node->op == LS_OP_CONST && is_folded_float(c->origin, value))
            extract_offer_const(e, value, node);
    }
    for (size_t i = 0; i < c->outputs.length; i++) {
        const origin_value *value = origin_value_of(c->origin, c->nodes[c->outputs.items[i]].name);
        if (!value || !extract_output(e, value, NULL, &value->shape))
            return false;
    }
    return true;
}

static bool take_part(origin_cut *cut, const test_case *c, const ls_graph *graph) {
    extraction e;
    extract_open(&e, c->origin);
    e.freezes_shapes = true;
    if (extract_case(&e, c, graph))
        cut->bytes = extract_pack(&e, &cut->length);
    for (size_t id = 0; id < c->node_count; id++) {
        const origin_value *value = origin_value_of(c->origin, c->nodes[id].name);
        if (ls_op_is_bound(c->nodes[id].op) && value && extract_has(&e, value))
            cut->input_names[id] = value->name;
    }
    for (size_t i = 0; cut->bytes && i < c->outputs.length; i++)
        cut->output_names[i] = origin_value_of(c->origin, c->nodes[c->outputs.items[i]].name)->name;
    extract_close(&e);
    return cut->bytes != NULL;
}

bool origin_cut_make(origin_cut *cut, const test_case *c, const ls_graph *graph) {
    *cut = (origin_cut){.input_names = required(calloc(c->node_count, sizeof(char *))),
                        .output_names = required(calloc(c->outputs.length, sizeof(char *)))};
    if (c->is_whole_origin)
        take_whole(cut, c);
    else if (!take_part(cut, c, graph))
        origin_cut_free(cut);
    return cut->bytes != NULL;
}

void origin_cut_free(origin_cut *cut) {
    free(cut->bytes);
    free((void *)cut->input_names);
    free((void *)cut->output_names);
    *cut = (origin_cut){0};
}
