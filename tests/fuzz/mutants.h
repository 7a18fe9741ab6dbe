/* What the tests of the generator share. */
#pragma once

#include "tests/support/support.h"

#include "fuzz/generate/draft.h"
#include "oracle/case/instance.h"

/* Shows `look` a chain of mutants, each loaded unless it is meant to be refused. Every third starts
 * afresh. */
void each_mutant(const profile *wanted, uint64_t count,
                 void (*look)(const instance *built, void *context), void *context);
