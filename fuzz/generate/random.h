/* The generator's random numbers: the same seed gives the same case everywhere. */
#pragma once

#include "oracle/case/data.h"

#include <assert.h>
#include <stdbool.h>

typedef struct dice {
    uint64_t seed, drawn;
} dice;

static inline uint64_t random_bits(dice *d) {
    return splitmix64(d->seed, d->drawn++);
}

/* Draws an integer from `least` to `most`, both included. */
static inline int64_t random_between(dice *d, int64_t least, int64_t most) {
    assert(least <= most);
    return least + (int64_t)(random_bits(d) % (uint64_t)(most - least + 1));
}

static inline size_t random_index(dice *d, size_t count) {
    return (size_t)random_between(d, 0, (int64_t)count - 1);
}

static inline bool chance(dice *d, int percent) {
    return random_between(d, 0, 99) < percent;
}

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define RANDOM_ITEM(d, array) ((array)[random_index(d, COUNT_OF(array))])

static inline void shuffle(dice *d, int64_t *items, size_t count) {
    for (; count > 1; count--) {
        size_t other = random_index(d, count);
        int64_t last = items[count - 1];
        items[count - 1] = items[other];
        items[other] = last;
    }
}
