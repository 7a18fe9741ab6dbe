/* Memory between two inaccessible pages. Small stretches are kept for reuse, since mapping them
 * would cost more than a small case. Only one thread may use this. */
#pragma once

#include <stddef.h>

typedef struct pages {
    char *start, *end;
} pages;

/* Returns at least `bytes` of memory. `start` is NULL when out of memory. */
pages pages_take(size_t bytes);
void pages_give_back(pages used);
