/* A graph that is lowered for a plugin, and the two ways to run it. */
#pragma once

#include "oracle/backends/plugin/declaration.h"
#include "oracle/backends/plugin/view.h"

typedef struct plugin_program {
    const plugin_backend *owner;
    const test_case *c;
    const ls_graph *graph;
    ls_arena arena;
    const ls_plugin_graph *view;
    void *prepared;
    bool is_prepared;
} plugin_program;

/* Runs each node in the plugin's kernel, or in the library if there is none that takes it. */
backend_status run_kernels(const plugin_program *program, const backend_request *request,
                           ls_error *error);

/* Hands the whole graph to the plugin's `run`. */
backend_status run_graph(const plugin_program *program, const backend_request *request,
                         ls_error *error);
