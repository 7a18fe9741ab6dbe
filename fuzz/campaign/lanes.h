/* Keeping the engines running. All lanes run at once, and the kernel shares the cores out. */
#pragma once

#include "fuzz/campaign/state.h"

/* Says what is missing if it is false. */
bool lanes_plan(campaign *c, int cores);

/* Starts the lanes that are due, and deals with those that have died or stalled. */
void lanes_watch(campaign *c);

/* Copies AFL++'s finds to the shared corpus. */
void lane_share_finds(campaign *c, lane *l);

/* Stops a lane and all that it has started. `lanes_watch` starts it again. */
void lane_stop(campaign *c, lane *l);

/* The cases that it has checked or, for the reader, its inputs. */
uint64_t lane_work(const lane *l);
bool lane_has_run(const lane *l);

/* Whether each lane that is still alive has run something. */
bool lanes_have_run(const campaign *c);

/* A lane that is still checking a case, or NULL. */
const lane *lanes_find_busy(const campaign *c);

void lanes_stop(campaign *c);

/* Without `inputs`, `nodes` and `cells`. A replay under ThreadSanitizer is no further case. */
lane_counts lanes_total(const campaign *c);

typedef struct lane_title {
    char text[48];
} lane_title;

lane_title title_of_lane(const lane *l);
