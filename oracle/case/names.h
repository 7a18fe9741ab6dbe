/* Names, each with a number, such as the nodes of a case that is being read. A zeroed name_table is
 * empty. */
#pragma once

#include "oracle/case/token.h"

typedef struct name_table {
    void *root;
} name_table;

/* The number of `name`, or -1. */
int64_t names_find(const name_table *table, const char *name, size_t length);

/* Borrows the name's text. Fails when out of memory. */
bool names_add(name_table *table, ls_arena *arena, const token *name, int64_t id);

void names_free(name_table *table);
