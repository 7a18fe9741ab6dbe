/* campaign.json: what a campaign needs to resume, and what its report shows. A *round* is one
 * --time of fuzzing, in however many runs. Each function that fails says why on stderr. */
#pragma once

#include "fuzz/campaign/state.h"

/* Resumes an unfinished round of the same length on the same backend, or begins the next. */
bool journal_open(campaign *c);

bool journal_save(campaign *c, bool is_finished);

typedef struct coverage {
    int edges, features;
} coverage;

coverage coverage_of(const campaign *c);

/* Brings the record's `backend_features` and `failures` up to date, as journal_save does. */
void journal_update(campaign *c);
