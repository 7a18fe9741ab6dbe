/* Reporting a model's nodes by their own names. */
#pragma once

#include "cli/result.h"
#include "cli/source.h"

/* Renames the nodes in a result of the source as it is, before source_relocate. With
 * `ran_original`, the rows get their ONNX ops too. */
void use_model_names(const source *s, bool ran_original, case_result *result);

/* Whether each of the model's nodes that is faulty in `wanted` is so in `result` too. */
bool has_each_faulty_node(const source *s, const case_result *result, const case_result *wanted);
