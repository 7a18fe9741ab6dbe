/* Refusing a case that would need too much memory, before any of it is allocated. */
#pragma once

#include "oracle/case/instance.h"
#include "oracle/check/verdict.h"

/* Whether an upper estimate for checking a well-formed case is within `limit` bytes. Sets the
 * verdict if not. */
bool fits_in_memory(const instance *built, bool has_contract, double limit, verdict *v);
