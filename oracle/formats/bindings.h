/* What the user gives a case or a model from outside: --input and --dim. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/case/error.h"

typedef struct binding {
    const char *name;
    bool is_input; /* Otherwise it is a --dim. */
    ls_shape shape;
    case_data data;
    int64_t extent;
    bool is_used; /* for a --dim: some model has a symbolic extent of this name */
} binding;

typedef struct bindings {
    binding *items;
    size_t count;
    test_case *holder; /* It owns the data of the inputs. */
} bindings;

/* Returns the --input (with `is_input`) or the --dim of that name, or NULL. */
const binding *binding_named(const bindings *given, const char *name, bool is_input);

bool binds_any_input(const bindings *given);

/* Gives the case's sources the cells that are bound to their names, which the case then borrows.
 * Its pins are dropped, since they were computed from other data. */
bool bind_inputs(test_case *c, const bindings *given, case_error *error);
