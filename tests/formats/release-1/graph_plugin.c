/* A whole-graph plugin for release 1. Its program is a tensor for each node. */
#include "compute.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_PARENTS = 16,
};

typedef struct program {
    size_t count;
    DLTensor values[];
} program;

static void release(void *prepared) {
    program *p = prepared;
    for (size_t i = 0; i < p->count; i++)
        free(p->values[i].data);
    free(p);
}

static ls_plugin_status prepare(ls_plugin_call *call) {
    const ls_plugin_graph *graph = call->graph;
    for (size_t i = 0; i < graph->node_count; i++)
        if (graph->nodes[i]->parent_count > MOST_PARENTS) {
            call->reason = "too many parents";
            return LS_PLUGIN_DECLINED;
        }
    program *p = malloc(sizeof *p + graph->node_count * sizeof *p->values);
    if (!p)
        abort();
    p->count = graph->node_count;
    for (size_t i = 0; i < p->count; i++) {
        p->values[i] = graph->nodes[i]->result;
        p->values[i].data = calloc((size_t)ls_plugin_count(&p->values[i]) + 1, sizeof(float));
        if (!p->values[i].data)
            abort();
    }
    call->program = p;
    return LS_PLUGIN_DONE;
}

/* Copies a tensor of any strides to row-major cells, as a concat of one part. */
static void copy(const ls_plugin_node *node, const DLTensor *from, float *to) {
    if (from->ndim == 0)
        memcpy(to, from->data, sizeof *to);
    else
        compute(&(ls_plugin_node){.op = LS_OP_CONCAT, .result = node->result}, from, to);
}

static ls_plugin_status run(ls_plugin_call *call) {
    const ls_plugin_graph *graph = call->graph;
    DLTensor *values = ((program *)call->program)->values;
    size_t inputs_taken = 0;
    for (size_t i = 0; i < graph->node_count; i++) {
        const ls_plugin_node *node = graph->nodes[i];
        DLTensor parents[MOST_PARENTS] = {0};
        for (size_t k = 0; k < node->parent_count; k++)
            parents[k] = values[node->parents[k]];
        if (node->op == LS_OP_INPUT || node->op == LS_OP_PARAM)
            copy(node, &call->inputs[inputs_taken++], values[i].data);
        else if (node->op == LS_OP_CONST)
            copy(node, &node->result, values[i].data);
        else
            compute(node, parents, values[i].data);
    }
    for (size_t i = 0; i < graph->output_count; i++)
        copy(graph->nodes[graph->outputs[i]], &values[graph->outputs[i]], call->outputs[i].data);
    call->reason = "the call and the graph count their tensors differently";
    return inputs_taken == call->input_count && graph->output_count == call->output_count
               ? LS_PLUGIN_DONE
               : LS_PLUGIN_FAILED;
}

const ls_plugin *lockstep_plugin_v1(void) {
    static const ls_plugin_op ops[] = {OPS(NULL)};
    static const ls_plugin plugin = {.name = "graphs",
                                     .ops = ops,
                                     .op_count = sizeof ops / sizeof *ops,
                                     .prepare = prepare,
                                     .run = run,
                                     .release = release};
    return &plugin;
}
