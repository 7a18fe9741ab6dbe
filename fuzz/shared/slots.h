/* A hash table's keys, which several processes may add to at once. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_PROBES = 256,
};

/* The slot that holds `hash`, which is claimed if none does yet. Returns `count` if the table is
 * too full for that. */
static inline size_t claim_slot(_Atomic uint64_t *keys, size_t count, uint64_t hash) {
    uint64_t key = hash | UINT64_C(1) << 63;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        size_t slot = (key % count + probe) % count;
        uint64_t found = keys[slot];
        if (found == key ||
            (found == 0 &&
             (atomic_compare_exchange_strong(&keys[slot], &found, key) || found == key)))
            return slot;
    }
    return count;
}
