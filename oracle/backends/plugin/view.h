/* A graph and its tensors as a plugin sees them. */
#pragma once

#include "oracle/backends/backend.h"

/* The functions that give pointers give NULL when out of memory. All else lives in `arena`. */
const ls_plugin_graph *view_graph(ls_arena *arena, const test_case *c, const ls_graph *graph);
const DLTensor *view_tensors(ls_arena *arena, const ls_tensor *const *tensors, size_t count);

/* What a call of the plugin's comes to. */
ls_status view_status(ls_plugin_status status, const ls_plugin_call *made, ls_error *error);

int view_threads(const test_case *c, unsigned takes);
