/* Triaging the failing inputs that the fuzzers have sampled, one at a time in a child process, so
 * that the campaign stays responsive and outlives whatever triage meets. */
#pragma once

#include "fuzz/campaign/state.h"

/* Reloads the findings. With `announces`, prints those that were not loaded before. */
bool load_findings(campaign *c, bool announces);

/* Runs the earlier findings on today's build, and says how they fare. */
bool recheck_findings(campaign *c);

/* Runs the seeds as they were written, which the engines may not, and files those that fail. */
bool check_seeds(campaign *c);

/* Collects a triage that is done. Returns whether none is running now. */
bool inbox_has_finished(campaign *c);

/* Collects a triage that is done, and starts the next. Returns whether one is running. With
 * `urgent_only`, it starts none for an input that is like earlier ones. */
bool inbox_work(campaign *c, bool urgent_only);

/* Whether the inputs that are not urgent have had their share of the time so far. */
bool has_triaged_enough(const campaign *c);

/* Kills the triage child. Its input stays in the inbox. */
void inbox_abandon(campaign *c);

/* How many inputs wait, without those that merely took long. */
int inbox_count(const campaign *c);
bool inbox_is_empty(const campaign *c);

/* How long triage goes on after the fuzzing, if the campaign has failed already. */
double seconds_to_drain(const campaign *c);

/* How many findings fail the campaign: those neither fixed nor known. */
size_t count_open_findings(const campaign *c);
