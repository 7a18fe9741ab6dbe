#include "cli/model/sizes.h"

/* An odd size, then a smaller and a larger one: a runtime that keeps a shape or a buffer from an
 * earlier call may go wrong in either direction. */
static const int64_t batches[SIZE_ROUNDS] = {3, 1, 4};
static const int64_t lengths[SIZE_ROUNDS] = {7, 1, 12};
/* For a picture that is halved five times. */
static const int64_t large_lengths[SIZE_ROUNDS] = {64, 32, 96};

enum {
    GUESS_DISTINCT, /* So that a mix-up of two extents shows. */
    GUESS_ALIKE,    /* Extents with different names may have to be equal. */
    GUESS_LARGE,
    GUESS_ALL_EQUAL,
};

static int64_t size_for(const open_extent *extents, size_t number, int round, int guess) {
    bool is_batch = extents[number].is_leading || guess == GUESS_ALL_EQUAL;
    int64_t size = (is_batch ? batches : guess == GUESS_LARGE ? large_lengths : lengths)[round];
    for (size_t i = 0; guess == GUESS_DISTINCT && size > 1 && i < number && i < SIZE_GUESSES; i++)
        size += extents[i].is_leading == is_batch ? 2 : 0;
    return size;
}

static bool are_the_same(const open_extent *extents, size_t count, int round, int first,
                         int second) {
    for (size_t i = 0; i < count; i++)
        if (size_for(extents, i, round, first) != size_for(extents, i, round, second))
            return false;
    return true;
}

bool guess_sizes(const open_extent *extents, size_t count, int round, int guess, binding *dims) {
    for (int earlier = 0; earlier < guess; earlier++)
        if (are_the_same(extents, count, round, earlier, guess))
            return false;
    for (size_t i = 0; i < count; i++)
        dims[i] = (binding){extents[i].name, .extent = size_for(extents, i, round, guess)};
    return true;
}
