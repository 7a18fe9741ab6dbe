/* The memory that a run needs beside its tensors. Buffers whose lives do not overlap share a
 * *room*, and a program keeps the rooms of its last run, so that the next allocates nothing. */
#pragma once

#include "lib/fast/program.h"
#include "lib/fast/region.h"

/* Assigns buffers to rooms, once the program has all its instructions. Fails for lack of memory. */
bool ls_plan_rooms(ls_program *program);

/* A buffer during one run. */
typedef struct ls_binding {
    float *cells;
    ls_tensor *created; /* an output that the caller asked to have allocated */
} ls_binding;

/* The memory of an output that the caller gave. */
typedef struct ls_destination {
    ls_region region;
    size_t buffer;
} ls_destination;

typedef struct ls_workspace {
    ls_binding *bindings;         /* by buffer */
    ls_destination *destinations; /* has an entry for each output */
    float **rooms;                /* NULL until used */
} ls_workspace;

/* Returns a workspace that no other run is using, with its bindings cleared, or NULL when out of
 * memory. */
ls_workspace *ls_workspace_take(const ls_program *program);

/* Keeps `space`, which may be NULL, as the program's spare workspace, and frees the previous
 * one. */
void ls_workspace_leave(const ls_program *program, ls_workspace *space);

/* Binds a buffer to its room. Fails for lack of memory. */
bool ls_workspace_house(ls_workspace *space, const ls_program *program, size_t buffer);
