/* Making a failing example small and plain. The graph is the user's reference, and stays whole. */
#pragma once

#include "fuzz/harness/attempt.h"

/* Replaces the example, and its failure, by the simplest that is found in the time. */
void reduce_example(harness *h, example **e, attempt *failure);
