/* The other ONNX ops that a node may ask for with `as=`. */
#pragma once

#include "oracle/case/instance.h"
#include "oracle/formats/onnx/exporter.h"

/* The lowest opset that has the node's spelling, or 0. */
int spelling_opset(const case_node *node);

/* Adds the nodes for a const or an op, of which the last gives the result. Returns false, and adds
 * none, if ONNX lacks the node's spelling or it does not fit. */
bool export_spelled(exporter *ex, const instance *built, size_t id, const char *const *parents);
