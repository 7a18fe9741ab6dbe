/* Ill-formed graphs and indices out of range, and what a case expects of them. */
#pragma once

#include "oracle/check/trial.h"

/* For a graph that the reference refuses with `refusal`: the backend must refuse the same node in
 * the same way, as must its direct call, and the case must expect just that. Always sets the
 * verdict. */
void judge_refusal(trial *t, const ls_error *refusal, verdict *v);

/* The same for the index that the reference has found out of range, which the backend's run must
 * refuse. */
void judge_bad_index(trial *t, verdict *v);
