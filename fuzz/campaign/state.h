/* A running campaign, as its parts see it. */
#pragma once

#include "fuzz/board/stall.h"
#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"
#include "triage/findings.h"

#include <signal.h>
#include <stdio.h>

typedef enum lane_kind {
    LANE_ENGINE,
    LANE_LARGE, /* checks large cases */
    LANE_RACES, /* replays the corpus under ThreadSanitizer */
} lane_kind;

typedef struct lane {
    lane_kind kind;
    engine_kind engine;
    const fuzz_target *target; /* NULL unless the lane is an engine's */
    lane_board *board;
    path home;
    pid_t pid;       /* 0 while it is not running */
    double start_at; /* by seconds_now() */
    int deaths;
    uint64_t inputs; /* when it was last looked at */
    double moved_at; /* when that number last changed */
    stall_watch watch;
    long next_export;
    char stability[16]; /* AFL++'s */
} lane;

typedef struct campaign { // NOLINT(clang-analyzer-optin.performance.Padding): there is only one
    campaign_plan plan;
    campaign_folder folder;
    campaign_board *shared;
    int board_file;
    lane *lanes;
    size_t lane_count;
    int large_niceness;
    int slow_inputs;     /* that took long in a lane, and passed in triage */
    int memory_restarts; /* of lanes that grew past their bound */

    json_t *record; /* campaign.json */
    json_t *findings, *known;
    bool is_resumed;
    double started; /* by seconds_now() */
    double earlier_seconds, earlier_cases,
        earlier_declined; /* of this round, before it was resumed */
    double memory_mib;

    pid_t triager;
    path triaged_input; /* the input that the triage child is working on */

    FILE *log;
    bool has_status_line;
    bool in_trouble; /* so the exit status is 2, whatever was found */
    json_t *gaps;    /* a line for each thing that was not looked at; none in a clean result */
    bool must_stop;
    const volatile sig_atomic_t *interrupted;
} campaign;

static inline double campaign_seconds(const campaign *c) {
    return c->earlier_seconds + seconds_now() - c->started;
}
