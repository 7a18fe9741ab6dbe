/* Choosing which failing inputs get triaged. A shallow bug fails thousands of inputs a second, so
 * those that fail in a way not seen before go first, and the rest are sampled ever more rarely. */
#pragma once

#include "fuzz/board/board.h"
#include "oracle/check/verdict.h"

/* May save the input in the inbox, under a name that sorts by urgency. `c` is NULL if the text is
 * no case. Of a crash or a hang, `v` need only have the outcome, which is OUTCOME_LIMIT for
 * an input that merely took long. */
void sample_failure(campaign_board *shared, const char *text, size_t length, const test_case *c,
                    const verdict *v);

/* The words about its failure that a sample's name ends with, or NULL. */
const char *sample_rumour(const char *name);

/* Whether it was the first to fail in its way at its op. */
bool sample_is_urgent(const char *name);

/* For the samples that an earlier run left. They may have been fixed since, so they lose their
 * rumour, and count only if they still fail. */
void forget_rumours(const char *inbox);

bool sample_only_took_long(const char *name);
bool sample_has_hung(const char *name);

/* Without those that merely took long. */
int count_samples(const char *inbox);
