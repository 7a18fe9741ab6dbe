/* Keeping the engines running. All fuzzers run at once, and the kernel shares the cores out. */
#pragma once

#include "fuzz/campaign/state.h"

/*
 * Decides which fuzzers to run. Returns false, with a message on stderr, if a target is not built.
 */
bool fuzzers_plan(campaign *c, int cores);

/* Starts the fuzzers that are due, and deals with those that have died or stalled. */
void fuzzers_watch(campaign *c);

/* Copies AFL++'s finds to the shared corpus. */
void fuzzer_share_finds(campaign *c, fuzzer *f);

/* Stops a fuzzer and all that it has started. `fuzzers_watch` starts it again. */
void fuzzer_stop(campaign *c, fuzzer *f);

/* The number of cases that the fuzzer has checked or, for a parser's target, of its inputs. */
uint64_t fuzzer_work(const fuzzer *f);
bool fuzzer_has_run(const fuzzer *f);

/* Whether each fuzzer that is still alive has run something. */
bool fuzzers_have_run(const campaign *c);

/* A fuzzer that is still checking a case, or NULL. */
const fuzzer *fuzzers_find_busy(const campaign *c);

void fuzzers_stop(campaign *c);

/*
 * The sum of all fuzzers' counts, except `inputs`, `nodes` and `cells`. The ThreadSanitizer replay
 * adds only its failures.
 */
fuzzer_counts fuzzers_total(const campaign *c);

typedef struct fuzzer_title {
    char text[48];
} fuzzer_title;

fuzzer_title title_of_fuzzer(const fuzzer *f);
