/* `liberal`: a runtime that takes every liberty of the `loose` contract at random, to show that
 * they raise no alarm. `liberal:NAME` also goes just beyond one, to show that this does. It shares
 * no code with the contracts. */
#pragma once

#include "oracle/backends/backend.h"

typedef struct excess_info {
    const char *name, *about;
} excess_info;

/* Ends with one that has no name. */
extern const excess_info excesses[];

/* `name` is empty or one of those, or else there is no such backend. The next call changes it. */
const backend *liberal_backend(const char *name);
