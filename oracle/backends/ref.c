/* The reference as a backend. */
#include "lib/ir/verify.h"
#include "lib/ref/denote.h"
#include "lib/tensor/error.h"
#include "oracle/backends/backend.h"

#include <stdlib.h>
#include <string.h>

typedef struct ref_program {
    const ls_graph *graph;
    ls_list outputs;
} ref_program;

const char *sole_variant(int variant) {
    return variant == 0 ? "" : NULL;
}

static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **lowered, ls_error *error) {
    (void)self;
    if (ls_verify_graph(graph, error) != LS_OK)
        return BACKEND_ERROR;
    ref_program *program = malloc(sizeof *program);
    if (program)
        *program = (ref_program){graph, c->outputs};
    else
        ls_out_of_memory(error);
    return backend_lowered(lowered, program);
}

static const ls_shape *output_shape(const void *lowered, size_t output) {
    const ref_program *program = lowered;
    return &ls_graph_node(program->graph, program->outputs.items[output])->shape;
}

static backend_status run(const void *lowered, const backend_request *request, ls_error *error) {
    const ref_program *program = lowered;
    ls_tensor **values = ls_ref_denote(program->graph, request->inputs, error);
    if (!values)
        return BACKEND_ERROR;
    for (size_t i = 0; i < request->output_count; i++) {
        const ls_tensor *value = values[program->graph->index_of[program->outputs.items[i]]];
        if (value->count > 0)
            memcpy(request->outputs[i]->cells, value->cells, (size_t)value->count * sizeof(float));
    }
    ls_ref_values_free(program->graph, values);
    return BACKEND_DONE;
}

const backend ref_backend = {
    .name = "ref",
    .settings = 1U << SETTING_OFFSET | 1U << SETTING_FPMODE | 1U << SETTING_RUNS,
    .takes_composites = true,
    .variant_name = sole_variant,
    .lower = lower,
    .output_shape = output_shape,
    .run = run,
    .release = free,
};
