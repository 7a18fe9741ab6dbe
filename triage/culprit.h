/* Naming the stage, pass or setting of a runtime without which a failing case passes. */
#pragma once

#include <jansson.h>

struct witness;

/*
 * Bisects the runtime's switches on the failure that `w` saw in `reduced`, and gives a finding's
 * record the keys `switches` and, if there is one, `culprit`. Does nothing for a runtime without
 * switches. The record's `reproduced` says how many passing runs it takes to trust a pass.
 */
void culprit_describe(const struct witness *w, const char *reduced, json_t *record);

typedef struct culprit_text {
    char text[320];
} culprit_text;

/* "; passes without NAME", to follow the record's title. Empty if it has no culprit. */
culprit_text culprit_clause(const json_t *record);
