#include "oracle/backends/plugin/plugin.h"

#include "lib/tensor/error.h"
#include "oracle/backends/plugin/program.h"
#include "oracle/support/status.h"

#include <stdlib.h>

static void release(void *lowered) {
    plugin_program *program = lowered;
    if (program->is_prepared && program->owner->plugin.release)
        program->owner->plugin.release(program->prepared);
    ls_arena_free(&program->arena);
    free(program);
}

static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **lowered, ls_error *error) {
    const plugin_backend *owner = (const plugin_backend *)self;
    for (size_t id = 0; !owner->declared.has_kernels && id < c->node_count; id++) {
        const ls_node *node = ls_graph_node(graph, (int64_t)id);
        const char *lack = ls_op_is_source(node->op)
                               ? NULL
                               : find_entry(owner, graph, node, &(const plugin_entry *){NULL});
        if (lack)
            return backend_fail(error, BACKEND_LEFT_OUT, "%s: it does not take %s",
                                ls_ops[node->op].name, lack);
    }
    plugin_program *program = required(malloc(sizeof *program));
    *program = (plugin_program){owner, c, graph};
    program->view = view_graph(&program->arena, &owner->declared, c, graph);
    backend_status status = program->view ? BACKEND_DONE : backend_out_of_memory(error);
    if (status == BACKEND_DONE && owner->plugin.prepare) {
        ls_plugin_call made = {
            .graph = program->view, .threads = view_threads(c, owner->takes), .size = sizeof made};
        status = view_status(owner->plugin.prepare(&made), &made, error);
        program->prepared = made.program;
        program->is_prepared = status == BACKEND_DONE;
    }
    if (status == BACKEND_DONE)
        return backend_lowered(lowered, program);
    release(program);
    return status;
}

static backend_status run(const void *lowered, const backend_request *request, ls_error *error) {
    const plugin_program *program = lowered;
    return program->owner->declared.has_kernels ? run_kernels(program, request, error)
                                                : run_graph(program, request, error);
}

static backend *completed(plugin_backend *made) {
    if (!made)
        return NULL;
    const ls_plugin_v2 *plugin = &made->plugin;
    made->base = (backend){
        .name = plugin->name,
        .settings =
            made->declared.settings & ~((unsigned)made->declared.has_kernels << SETTING_INPLACE),
        .contract_name = "ieee",
        .version = plugin->version ? plugin->version : "",
        .supports = &made->declared,
        .is_fenced = true,
        .variant_name = sole_variant,
        .lower = lower,
        .run = run,
        .release = release,
    };
    return &made->base;
}

backend *plugin_backend_for_v2(const ls_plugin_v2 *plugin, case_error *error) {
    return completed(read_declaration_v2(plugin, error));
}

backend *plugin_backend_for(const ls_plugin *plugin, case_error *error) {
    return completed(read_declaration_v1(plugin, error));
}
