/* Making a failing example small and plain. The graph is the user's reference, and stays whole. */
#pragma once

#include "fuzz/harness/attempt.h"

/* Frees the example, and returns the simplest that is found in the time, with its failure. */
example *reduce_example(harness *h, example *e, attempt *failure);
