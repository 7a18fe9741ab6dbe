/* Changing a case. Running out of memory here ends the command. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/case/case.h"

/* A copy whose nodes and expectations may be changed. Their lists are borrowed from `c`. Its
 * extents are plain numbers, even where `c` names them. */
test_case *case_copy(const test_case *c);

/* Both return a copy that lives as long as `c`. */
void *case_keep(test_case *c, const void *items, size_t count, size_t size);
ls_list case_keep_list(test_case *c, ls_list list);

/* Makes a node a source with the same name; the input and a const stay what they are. A source
 * keeps as much of its layout as fits the shape. It takes the shape's type, and keeps its range if
 * that type is the one it had. */
void case_set_source(test_case *c, size_t id, const ls_shape *shape, case_data data);

/* Replaces every reference to node `from` with one to node `to`. */
void case_redirect(test_case *c, int64_t from, int64_t to);

/* Returns a flag for each id, for the caller to free. It is set for the first node, the nodes that
 * an output needs and, with `by_pins`, the nodes that a pin needs. */
bool *case_needed_nodes(const test_case *c, bool by_pins);

/* Drops every node but the first that no output and no pin needs. */
void case_prune(test_case *c);

/* The refusal of a case's graph, or LS_OK. */
ls_error case_refusal(const test_case *c);
