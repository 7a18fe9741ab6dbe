/* The composites that ONNX has one op for. `quantize` and `dequantize` are in export_ops.c. */
#pragma once

#include "oracle/formats/onnx/exporter.h"

/* The lowest opset whose own op means what the node does, or 0 if it must go as its steps. */
int fused_opset(const ls_graph *graph, const ls_node *node);

/* Adds that op, with the few steps that bring its operands into the form that it takes. */
void export_fused(exporter *ex, const ls_graph *graph, const ls_node *node,
                  const char *const *parents);
