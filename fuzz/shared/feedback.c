#include "fuzz/shared/feedback.h"

#include "fuzz/shared/features.h"
#include "fuzz/shared/slots.h"

#include <stdlib.h>
#include <xxhash.h>

/* Returns MOST_BACKEND_FEATURES if the table has no room. */
static size_t slot_of(feature_table *table, const char *name) {
    uint64_t hash = XXH3_64bits(name, strnlen(name, FEATURE_NAME_BYTES - 1));
    return claim_slot(table->keys, MOST_BACKEND_FEATURES, hash);
}

uint32_t count_backend_feature(feature_table *table, const char *name, uint32_t times) {
    size_t slot = slot_of(table, name);
    if (slot == MOST_BACKEND_FEATURES) {
        table->unlisted += times;
        return UINT32_MAX;
    }
    if (table->counts[slot] == 0)
        strncpy(table->names[slot], name, FEATURE_NAME_BYTES - 1);
    return atomic_fetch_add(&table->counts[slot], times);
}

uint32_t note_backend_features(shared_state *shared, char *lines) {
    uint32_t fewest = UINT32_MAX;
    for (char *rest = lines, *name; rest && (name = strtok_r(NULL, "\n", &rest));) {
        uint32_t before = count_backend_feature(&shared->backend_features, name, 1);
        if (before < UINT32_MAX)
            note_backend_feature(slot_of(&shared->backend_features, name));
        fewest = before < fewest ? before : fewest;
    }
    free(lines);
    return fewest;
}
