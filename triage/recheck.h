/* Running the findings of earlier campaigns on today's build. */
#pragma once

#include "triage/triage.h"

/* Runs each reproducer of this backend again, those of the variants too, and marks it still failing
 * or fixed. One that is not judged today keeps its status. With `keeps_new`, so does a new one.
 * Returns false after saying what went wrong. */
bool triage_recheck(const triager *t, bool keeps_new);
