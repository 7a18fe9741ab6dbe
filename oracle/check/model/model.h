/* Going beyond intervals through the whole graph, which grow too wide in a deep one.
 * docs/verdicts.md says when, and how. */
#pragma once

#include "oracle/check/trial.h"

/* Whether the case can be judged without ever holding all of its values. */
bool can_go_without_intervals(const trial *t);

/* Whether it can, and is so deep and large that they would only cost time. */
bool is_better_without_intervals(const trial *t);

/* `v` is what the intervals gave, or a plain OK if the trial holds no values. Where that leaves
 * something to find out, judges the case node by node, in windows and by its spread. */
void escalate(trial *t, verdict *v);
