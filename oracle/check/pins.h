/* The `expect` lines of a well-formed case. Both functions set the verdict when they are false. */
#pragma once

#include "oracle/check/trial.h"

/* Whether the case has no `expect error` of a kind that shows before a run or, if `has_run`, in
 * one. */
bool expects_no_refusal(const test_case *c, bool has_run, verdict *v);

/* Whether what the case pins is the reference's value for run 0, or another that the contract
 * allows. */
bool pins_hold(trial *t, verdict *v);
