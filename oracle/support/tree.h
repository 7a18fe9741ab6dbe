/* A search tree of <search.h> whose items live in an arena. */
#pragma once

#include <search.h>
#include <stddef.h>

static inline void keep_item(void *item) {
    (void)item;
}

/* Frees the tree and not its items, and leaves it empty. */
static inline void tree_clear(void **root) {
    tdestroy(*root, keep_item);
    *root = NULL;
}
