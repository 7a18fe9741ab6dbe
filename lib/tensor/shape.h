/* Shapes and their limits. */
#pragma once

#include "lib/tensor/type.h"

#include <lockstep/lockstep.h>

#define LS_MAX_RANK 8
#define LS_MAX_CELLS (INT64_C(1) << 40)

/* A shape carries its element type along, but the functions here are about its extents alone. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): {rank, {extents}} is an F32 shape.
typedef struct ls_shape {
    int rank;
    int64_t extents[LS_MAX_RANK];
    ls_type type;
} ls_shape;

/* A list of integers as the user wrote it, not yet checked against any limit. */
typedef struct ls_list {
    size_t length;
    const int64_t *items;
} ls_list;

/* Makes an F32 shape of written extents, unless they pass a limit. */
ls_status ls_shape_from_list(ls_shape *shape, ls_list extents, ls_error *error);

/* Borrows from `shape`. */
static inline ls_list ls_shape_as_list(const ls_shape *shape) {
    return (ls_list){(size_t)shape->rank, shape->extents};
}

ls_status ls_shape_check_limits(const ls_shape *shape, ls_error *error);

/* The number of cells of a shape, or one more than the limit. */
int64_t ls_shape_count(const ls_shape *shape);

bool ls_shape_equal(const ls_shape *a, const ls_shape *b);

typedef struct ls_shape_text {
    char text[LS_MAX_RANK * 21 + 3 + sizeof "f8e4m3"];
} ls_shape_text;

/* Formats a shape as "[2,3]". The text is returned by value, so it can be an argument of printf. */
ls_shape_text ls_shape_format(const ls_shape *shape);

/* Formats a shape as a case writes it: "f16[2,3]", or "[2,3]" for F32. */
ls_shape_text ls_shape_format_typed(const ls_shape *shape);

/* Sets LS_BAD_INDEX for an index into an axis of this extent, and returns it. */
ls_status ls_bad_index(ls_error *error, int64_t index, int64_t extent);
