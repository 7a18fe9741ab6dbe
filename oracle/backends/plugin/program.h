/* A plugin as a backend, and a graph that is lowered for it. */
#pragma once

#include "oracle/backends/plugin/view.h"

typedef struct plugin_backend {
    backend base;
    support declared;
    const ls_plugin *plugin;
    ls_plugin_function *kernels[LS_OP_TOTAL];
    unsigned takes; /* The LS_TAKES_ flags that all its ops share, which apply to whole graphs. */
} plugin_backend;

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
