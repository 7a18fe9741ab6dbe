/* A running campaign, as its parts see it. */
#pragma once

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/shared/stall.h"
#include "triage/findings.h"

#include <signal.h>
#include <stdio.h>

typedef enum fuzzer_kind {
    FUZZER_ENGINE,
    FUZZER_LARGE, /* checks large cases */
    FUZZER_PACKS, /* packs the cases of all targets for a compiler */
    FUZZER_RACES, /* replays the corpus under ThreadSanitizer */
} fuzzer_kind;

typedef struct fuzzer {
    fuzzer_kind kind;
    engine_kind engine;
    const fuzz_target *target; /* NULL unless the fuzzer is an engine's */
    fuzzer_status *status;
    path home;
    pid_t pid;       /* 0 while it is not running */
    double start_at; /* When to start the fuzzer, by seconds_now(). */
    int deaths;
    uint64_t inputs; /* The count of inputs at the last check for a stall. */
    double moved_at; /* When that count last changed. */
    stall_watch watch;
    long next_export;
    char stability[16]; /* The stability that AFL++ reports. */
} fuzzer;

typedef struct triage_child {
    pid_t pid; /* 0 if there is none */
    int channel;
    int inputs;        /* How many it has been given. */
    double busy_since; /* By seconds_now(), or 0 while it waits for the next. */
} triage_child;

typedef struct campaign { // NOLINT(clang-analyzer-optin.performance.Padding): there is only one
    campaign_plan plan;
    campaign_folder folder;
    shared_state *shared;
    int shared_file;
    fuzzer *fuzzers;
    size_t fuzzer_count;
    int large_niceness;
    int slow_inputs;     /* Inputs that took long in a fuzzer, and passed in triage. */
    int memory_restarts; /* Restarts of fuzzers that outgrew their memory limit. */

    json_t *record; /* campaign.json */
    json_t *findings, *known;
    bool is_resumed;
    double started; /* by seconds_now() */
    double earlier_seconds, earlier_cases,
        earlier_declined; /* These three are the round's totals from before it was resumed. */
    double memory_mib;

    triage_child triager;
    int triaged, gone_inputs;     /* The second are those of an earlier run that no longer fail. */
    double lesser_triage_seconds; /* The time spent on inputs that were not urgent. */
    path triaged_input;           /* the input that the triage child is working on */

    FILE *log;
    bool has_status_line;
    bool in_trouble; /* If set, the exit status is 2, whatever was found. */
    json_t *gaps;    /* a line for each thing that was not looked at; none in a clean result */
    bool must_stop;
    const volatile sig_atomic_t *interrupted;
} campaign;

static inline double campaign_seconds(const campaign *c) {
    return c->earlier_seconds + seconds_now() - c->started;
}
