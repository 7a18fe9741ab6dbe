#include "lib/tensor/arena.h"

#include "lib/tensor/poison.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 8000,
    FIRST_CAPACITY = 8, /* A growing array starts at this capacity, and doubles. */
};

struct ls_arena_block {
    struct ls_arena_block *next;
    max_align_t bytes[];
};

static char *add_block(ls_arena *arena, struct ls_arena_block *block) {
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return (char *)block->bytes;
}

void *ls_arena_new(ls_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    if (bytes > BLOCK_BYTES / 2)
        return add_block(arena, calloc(1, sizeof(struct ls_arena_block) + bytes));

    // Always leave a gap, so that AddressSanitizer sees an overflow into the next item.
    size_t taken = (bytes / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (taken > arena->left) {
        char *block = add_block(arena, malloc(sizeof(struct ls_arena_block) + BLOCK_BYTES));
        if (!block)
            return NULL;
        LS_POISON(block, BLOCK_BYTES);
        arena->next = block;
        arena->left = BLOCK_BYTES;
    }
    char *room = arena->next;
    arena->next += taken;
    arena->left -= taken;
    LS_UNPOISON(room, bytes);
    return memset(room, 0, bytes);
}

void *ls_arena_copy(ls_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = ls_arena_new(arena, count, size);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

void *ls_arena_grow(ls_arena *arena, void *items, size_t count, size_t size) {
    if (count == 0)
        return ls_arena_new(arena, FIRST_CAPACITY, size);
    bool full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
    if (!full)
        return items;
    void *grown = ls_arena_new(arena, 2 * count, size);
    if (grown)
        memcpy(grown, items, count * size);
    return grown;
}

void ls_arena_free(ls_arena *arena) {
    while (arena->blocks) {
        struct ls_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (ls_arena){0};
}
