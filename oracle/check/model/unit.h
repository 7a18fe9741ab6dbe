/* A *unit* is what is judged as one node: one op of the case or, where the backend runs a model's
 * own nodes, all the ops that one of those was imported as. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/case.h"

/* Each list holds rising ids. */
typedef struct unit {
    ls_list nodes;
    ls_list results;  /* Those of the nodes whose values the backend can give. */
    ls_list operands; /* The other nodes that they read. */
} unit;

/* The units that the outputs need, each after those that it reads. They live in the arena. */
unit *find_units(const test_case *c, const backend *tested, ls_arena *arena, size_t *count);

/* The ids that the units have as nodes or, with `only_results`, as results: rising, and each once.
 */
ls_list ids_of_units(const unit *units, size_t count, bool only_results, ls_arena *arena);
