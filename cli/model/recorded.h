/* The outputs that a data set of an ONNX test folder records. */
#pragma once

#include "cli/source.h"

/* Evaluates the order, and compares the outputs with those that are recorded. */
void judge_recorded_outputs(const source *s, worker *runner, work_order order, verdict *v);
