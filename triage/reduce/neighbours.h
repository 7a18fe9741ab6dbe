/* The cases that are one change away from a reduced one, by changes that the reducer does not make.
 * How they fail shows which other findings have the same cause. */
#pragma once

#include "triage/reduce/reduce.h"

typedef enum neighbour_kind {
    NEIGHBOUR_ORDINARY,  /* It has no empty axis, and ordinary numbers for the special values. */
    NEIGHBOUR_DATA,      /* Its numbers are a little different, or generic. */
    NEIGHBOUR_SPECIAL,   /* It has infinities for NaNs, or the reverse. */
    NEIGHBOUR_TYPE,      /* It has the same values in another type. */
    NEIGHBOUR_UPSTREAM,  /* It shows what the last op was given, and not that op's result. */
    NEIGHBOUR_MIRRORED,  /* Two operands have changed places. */
    NEIGHBOUR_FOLDED,    /* A const stands for an op's result, or a layout for a permute. */
    NEIGHBOUR_SIBLING,   /* Another op of its family stands for the last one. */
    NEIGHBOUR_BY_DETOUR, /* One length or the scale has changed, and then the reducer has made one
                            edit. */
} neighbour_kind;

typedef void neighbour_visitor(void *context, neighbour_kind kind, const char *text);

/* Visits each well-formed neighbour of a well-formed case, until the deadline. The job's `test` is
 * not used. */
void visit_neighbours(const test_case *c, const reduce_job *job, neighbour_visitor *visit);
