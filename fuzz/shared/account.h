/* What a fuzzer does with each verdict, apart from sampling a failure. */
#pragma once

#include "fuzz/shared/state.h"
#include "oracle/check/trial.h"

/* The cells in all nodes of an evaluated case. */
uint64_t cells_of_trial(const trial *t);

/* Counts a case for the fuzzer and, if the fuzzer makes cases, for the whole campaign. Returns an
 * earlier case to run again, or NULL; its verdict goes to `account_for_canary`. */
const char *account_for_case(shared_state *shared, fuzzer_status *fuzzer, const char *text,
                             size_t length, const test_case *c, const verdict *v, bool makes_cases);

void account_for_canary(shared_state *shared, const verdict *v);
