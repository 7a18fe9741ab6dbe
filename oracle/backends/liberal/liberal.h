/* `liberal`: a runtime that takes every liberty of the `loose` contract at random, to show that
 * they raise no alarm. `liberal:NAME` also goes just beyond one, to show that this does. It shares
 * no code with the contracts. */
#pragma once

#include "oracle/backends/backend.h"

typedef struct excess_info {
    const char *name, *about;
} excess_info;

/* The ways to exceed the contract. The last entry has no name. */
extern const excess_info excesses[];

/* Returns NULL unless `name` is empty or is in `excesses`. The backend is static, so the next call
 * changes it. */
const backend *liberal_backend(const char *name);
