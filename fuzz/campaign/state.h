/* A running campaign, as its parts see it. */
#pragma once

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"
#include "triage/findings.h"

#include <signal.h>
#include <stdio.h>

typedef struct lane {
    engine_kind engine;
    const fuzz_target *target; /* NULL for the replay under ThreadSanitizer */
    lane_board *board;
    path home;
    pid_t pid;       /* 0 while it is not running */
    double start_at; /* by seconds_now() */
    int deaths;
    uint64_t inputs; /* when it was last looked at */
    double moved_at; /* when that number last changed */
    long next_export;
    char stability[16]; /* AFL++'s */
} lane;

typedef struct campaign {
    campaign_plan plan;
    campaign_folder folder;
    campaign_board *shared;
    int board_file;
    lane *lanes;
    size_t lane_count;

    json_t *record; /* campaign.json */
    json_t *findings, *known;
    bool is_resumed;
    double started; /* by seconds_now() */
    double earlier_seconds, earlier_cases,
        earlier_declined; /* of this round, before it was resumed */
    double memory_mib;

    pid_t triager;
    path sample; /* that it has */

    FILE *log;
    bool has_status_line;
    bool in_trouble; /* so the result cannot be clean */
    bool must_stop;
    const volatile sig_atomic_t *interrupted;
} campaign;

static inline double campaign_seconds(const campaign *c) {
    return c->earlier_seconds + seconds_now() - c->started;
}
