/* The whole check of a function: replaying its last failure, searching, and explaining. */
#pragma once

#include "fuzz/harness/needs.h"
#include "fuzz/harness/search.h"

typedef struct examination {
    search_result found;
    bool is_replayed;   /* The failure is that of the saved example. */
    bool is_saved_open; /* The saved example was tried, and could not be judged. */
    size_need needs[CASE_MAX_DIMS];
    example *earlier;            /* If the failure needs an earlier call: that call, or NULL. */
    char trouble[MESSAGE_BYTES]; /* Why the harness stopped by itself, or empty. */
} examination;

/* `saved` may be NULL, and needs only its sizes, its seed, and the shapes, the layouts and the
 * cells of its inputs. `result` must be zeroed, and closed afterwards. */
void examine(const subject *tested, const harness_terms *terms, const example *saved,
             examination *result);

void examination_close(examination *result);
