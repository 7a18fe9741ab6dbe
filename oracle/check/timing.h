/* Timing a case on a backend. */
#pragma once

#include "oracle/check/trial.h"

/* The median seconds of the calls that fit the budget, after one to warm up. The case stays
 * prepared until another text is timed. */
double time_case(const char *text, size_t length, const check_options *options, timing_order order,
                 verdict *v);
