/* Choosing which failing inputs get triaged. A shallow bug fails thousands of inputs a second, so
 * those that fail in a way not seen before go first, and the rest are sampled ever more rarely. */
#pragma once

#include "fuzz/shared/state.h"
#include "oracle/check/verdict.h"

/* May save the input in the inbox, under a name that sorts by urgency, and counts its fate. `c` is
 * NULL if the text is no case. Of a crash or a hang, `v` need only have the outcome, which is
 * OUTCOME_LIMIT for an input that merely took long. */
void sample_failure(shared_state *shared, const char *text, size_t length, const test_case *c,
                    const verdict *v);

/* The symptom at the end of a sample's name, or NULL. */
const char *sample_symptom(const char *name);

/* Whether the sample was the first to fail in its way at its op. */
bool sample_is_new(const char *name);

/* Whether it was, and under no condition that is spent. */
bool sample_is_urgent(const char *name);

/*
 * Removes the symptom from the names of the samples that an earlier run left. Their bugs may have
 * been fixed since, so they count only if they still fail.
 */
void forget_symptoms(const char *inbox);

bool sample_only_took_long(const char *name);
bool sample_has_hung(const char *name);

/* The number of samples in the inbox, without those that merely took long. */
int count_samples(const char *inbox);
