#include "oracle/check/declines.h"

#include "lib/tensor/type.h"
#include "oracle/check/gist.h"
#include "oracle/support/printable.h"
#include "oracle/support/text_buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Reasons that differ only in their numbers are one, unless those are in the name of a type. */
static uint64_t key_of(const decline *why) {
    uint64_t seed = why->is_by_backend;
    FOR_EACH_TYPE (type)
        seed = 2 * seed + (strstr(why->reason, ls_types[type].name) != NULL);
    gist words = gist_of(why->reason);
    return XXH3_64bits_withSeed(words.text, strlen(words.text), seed) | 1;
}

void declines_add(decline_table *table, const decline *why, uint64_t cases) {
    uint64_t key = key_of(why);
    decline_count *entry = table->counts;
    for (; entry < &table->counts[DECLINE_REASONS - 1]; entry++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&entry->key, &found, key))
            entry->first = *why;
        if (found == 0 || found == key)
            break;
    }
    if (entry == &table->counts[DECLINE_REASONS - 1])
        entry->first = (decline){true, "other reasons"};
    entry->cases += cases;
}

static int by_party_and_count(const void *a, const void *b) {
    const decline_count *first = *(const decline_count *const *)a;
    const decline_count *second = *(const decline_count *const *)b;
    if (first->first.is_by_backend != second->first.is_by_backend)
        return first->first.is_by_backend ? -1 : 1;
    return (first->cases < second->cases) - (first->cases > second->cases);
}

size_t declines_sort(const decline_table *table, const decline_count *sorted[DECLINE_REASONS]) {
    size_t count = 0;
    for (size_t i = 0; i < DECLINE_REASONS; i++)
        if (table->counts[i].cases > 0)
            sorted[count++] = &table->counts[i];
    qsort(sorted, count, sizeof(const decline_count *), by_party_and_count);
    return count;
}

char *declines_report(const decline_table *table) {
    const decline_count *sorted[DECLINE_REASONS];
    size_t count = declines_sort(table, sorted);
    text_buffer lines;
    require(text_open(&lines));
    for (size_t i = 0; i < count; i++) {
        const decline *why = &sorted[i]->first;
        if (i == 0 || why->is_by_backend != sorted[i - 1]->first.is_by_backend)
            fputs(why->is_by_backend ? "declined by the backend:\n" : "left out by Lockstep:\n",
                  lines.out);
        fprintf(lines.out, "%9" PRIu64 "  %s\n", (uint64_t)sorted[i]->cases, why->reason);
    }
    char *raw = required(text_close(&lines, &(size_t){0}));
    char *text = printable(raw);
    free(raw);
    return text;
}
