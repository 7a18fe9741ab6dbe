/* A case must survive being written and read again. */
#pragma once

#include "oracle/check/verdict.h"

/* Writes and reads the case in its own floating-point mode. Sets the verdict on failure. */
bool survives_round_trip(const test_case *c, verdict *v);
