/* The shape rules. */
#pragma once

#include "lib/ir/attrs.h"

/* An op applied to parents, in a graph or in a direct call. */
typedef struct ls_application {
    ls_op op;
    const ls_attrs *attrs;
    size_t parent_count;
    const ls_shape *(*parent_shape)(const void *context, size_t parent);
    const void *context;
} ls_application;

ls_status ls_check_arity(ls_op op, size_t parent_count, ls_error *error);

/* Checks that the shapes written in the attributes are within the limits. */
ls_status ls_check_written_shapes(ls_op op, const ls_attrs *attrs, ls_error *error);

/* Infers the result's shape and type, or returns the refusal. The two checks above must have
 * passed. */
ls_status ls_infer(const ls_application *application, ls_shape *result, ls_error *error);

/* Expands an op that has an expansion and the right number of parents. `result` is its shape, or
 * NULL for a composite. The expansion borrows the attributes and the shapes, and holds any refusal.
 */
ls_status ls_expand(const ls_application *application, const ls_shape *result, ls_expansion *e);
