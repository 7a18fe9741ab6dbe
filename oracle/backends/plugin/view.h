/* A graph and its tensors as a plugin sees them. */
#pragma once

#include "oracle/backends/backend.h"

/* These two functions allocate in `arena`, and return NULL when out of memory. */
const ls_plugin_graph *view_graph(ls_arena *arena, const test_case *c, const ls_graph *graph);
const DLTensor *view_tensors(ls_arena *arena, const ls_tensor *const *tensors, size_t count);

/* Converts the status of a plugin call, and puts the plugin's reason in `error`. */
backend_status view_status(ls_plugin_status status, const ls_plugin_call *made, ls_error *error);

int view_threads(const test_case *c, unsigned takes);
