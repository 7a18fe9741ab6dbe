/* Editing a case by copying it into a draft, node by node, with one change on the way. A node that
 * no longer fits is drawn again or bypassed, so any edit to any case gives a well-formed one. */
#pragma once

#include "fuzz/generate/draft.h"

typedef enum edit {
    EDIT_NOTHING,
    /* Edits of a source. */
    EDIT_DATA,
    EDIT_PATCH,
    EDIT_BINDING, /* Turns a param into a const, or the reverse. */
    EDIT_EXTENT,  /* Changes an extent wherever it occurs, so that the shapes still agree. */
    EDIT_AXIS,    /* Adds or removes an axis. */
    EDIT_NARROW,  /* Changes the shape to one that broadcasts to the old one. */
    EDIT_TYPE,    /* Changes a type wherever it occurs, so that the types still agree. */
    /* Edits of an op. */
    EDIT_OP,
    EDIT_ATTRS,
    EDIT_REWIRE,
    EDIT_DELETE,
    /* Edits of any node. */
    EDIT_INSERT, /* Inserts an op between the node and its readers. */
    EDIT_EXPOSE, /* Makes the node an output, or stops it being one. */
    EDIT_TOTAL,
} edit;

/*
 * Copies `old` into the draft, with one edit. If the draft already has nodes, one of them takes the
 * place of the old case's input. The draft borrows from `old`.
 */
void replay(draft *d, const test_case *old, edit change);

/* Adds the op of a node that no longer fits: on its parents with other attributes, or else with
 * other parents too. Returns the new node's id, or -1. */
int64_t add_redrawn(draft *d, const case_node *old);
