#include "oracle/case/names.h"

#include "oracle/support/tree.h"

#include <string.h>

typedef struct named_node {
    const char *name;
    size_t length;
    int64_t id;
} named_node;

static int compare(const void *first, const void *second) {
    const named_node *a = first;
    const named_node *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->name, b->name, a->length);
}

int64_t names_find(const name_table *table, const char *name, size_t length) {
    const named_node *const *found = tfind(&(named_node){name, length, 0}, &table->root, compare);
    return found ? (*found)->id : -1;
}

bool names_add(name_table *table, ls_arena *arena, const token *name, int64_t id) {
    named_node *added =
        ls_arena_copy(arena, &(named_node){name->text, name->length, id}, 1, sizeof *added);
    return added && tsearch(added, &table->root, compare);
}

void names_free(name_table *table) {
    tree_clear(&table->root);
}
