/* What the user gives a case or a model from outside: --input and --dim. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/case/error.h"

typedef struct binding {
    const char *name;
    ls_tensor *cells; /* of an --input; NULL for a --dim */
    int64_t extent;
    bool is_used; /* of a --dim: some model has had that extent */
} binding;

typedef struct bindings {
    binding *items;
    size_t count;
} bindings;

/* NULL if there is no such --input, or no such --dim. */
const binding *binding_named(const bindings *given, const char *name, bool is_input);

bool binds_any_input(const bindings *given);

/* Gives the case's sources the cells that are bound to their names, which it then borrows. The pins
 * were of other data, and are dropped. */
bool bind_inputs(test_case *c, const bindings *given, case_error *error);
