/* Why cases were not given to a backend, or not taken by it, with a count for each reason. Several
 * processes may add to one table in shared memory. */
#pragma once

#include "oracle/check/verdict.h"

#include <stdatomic.h>

enum {
    DECLINE_REASONS = 64,
};

typedef struct decline_count {
    _Atomic uint64_t key; /* The hash of the reason's gist, or 0 while the entry is free. */
    _Atomic uint64_t cases;
    decline first; /* the first decline with that gist */
} decline_count;

/* A zeroed table is empty. The last entry counts the reasons that find no room. */
typedef struct decline_table {
    decline_count counts[DECLINE_REASONS];
} decline_table;

void declines_add(decline_table *table, const decline *why, uint64_t cases);

/* Fills `sorted` with the backend's reasons and then Lockstep's, the most frequent of each first.
 * Returns how many there are. */
size_t declines_sort(const decline_table *table, const decline_count *sorted[DECLINE_REASONS]);

/* Formats the table as lines of text, each ending with a newline. The caller frees the text. */
char *declines_report(const decline_table *table);
