/* The statement that defines a node. */
#pragma once

#include "oracle/case/names.h"
#include "oracle/case/parser.h"

/* Reads `NAME = OP ...`, and adds the node to the case and its name to `names`. */
bool read_node(parser *p, name_table *names);

/* Once every name is known: gives each parent that names a later node that node's id. */
void resolve_unknown_parents(test_case *c, const name_table *names);
