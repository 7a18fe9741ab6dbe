/* A graph and its tensors as a plugin sees them. */
#pragma once

#include "oracle/backends/backend.h"

/* These three functions allocate in `arena`, and fail when out of memory. */
const ls_plugin_graph *view_graph(ls_arena *arena, const support *declared, const test_case *c,
                                  const ls_graph *graph);

/* `data` is packed. NULL strides mean row-major. */
bool view_cells(ls_arena *arena, const ls_shape *shape, const int64_t *strides, void *data,
                DLTensor *view);

/* The tensors must be F32, whose cells need no packing. */
const DLTensor *view_tensors(ls_arena *arena, const ls_tensor *const *tensors, size_t count);

/* Converts the status of a plugin call, and puts the plugin's reason in `error`. */
backend_status view_status(ls_plugin_status status, const ls_plugin_call *made, ls_error *error);

int view_threads(const test_case *c, unsigned takes);
