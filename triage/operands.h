/* What the operands of a case hold that their ops treat specially. Only running it can tell. */
#pragma once

#include "oracle/case/instance.h"

enum {
    HAS_BAD_INDEX = 1 << 0, /* One lies outside its axis, so the run is refused. */
    HAS_NEGATIVE_INDEX = 1 << 1,
    HAS_REPEATED_INDEX = 1 << 2, /* A scatter writes one cell twice. */
    HAS_TIE = 1 << 3,            /* An argmax or an argmin has two terms to choose from. */
    HAS_MASKED_ROW = 1 << 4,     /* A query of an attention may look at no key. */
};

/* The HAS_ flags of a well-formed case. Running out of memory ends the command. */
unsigned operand_flags(const test_case *c);

/* The axis of its first parent that the indices of a node count along. */
int indexed_axis(const ls_graph *graph, const ls_node *node);

/* Whether a cell of a node's indices is its `ignore`, and so names no cell. */
bool is_ignored_index(const ls_node *node, int64_t index);

/* Whether some node takes node `id` as its indices. */
bool holds_indices(const test_case *c, size_t id);
