/* The primitives that pick or place cells, in terms of ONNX's ops. */
#pragma once

#include "oracle/formats/onnx/exporter.h"

/* Each adds the nodes for one of ours. `from` is the shape of its first parent, with the type that
 * the op is exported in. */
void export_windows(exporter *ex, const ls_node *node, const ls_shape *from, const char *x);
void export_pad(exporter *ex, const ls_node *node, const ls_shape *from,
                const char *const *parents);
void export_gather(exporter *ex, const ls_node *node, const ls_shape *from,
                   const char *const *parents);
void export_scatter(exporter *ex, const ls_node *node, const char *const *parents);
