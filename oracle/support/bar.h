/* A progress bar on stderr, for work that turns out to be long. */
#pragma once

#include <stdbool.h>

#define BAR_SECONDS 0.25 /* A bar should be drawn about this often. */

typedef struct progress_bar {
    bool is_wanted, is_drawn;
    double started;
} progress_bar;

/* No bar is wanted unless stderr is a terminal. */
progress_bar bar_start(bool is_wanted);

/* Draws nothing in the first seconds. `done` is from 0 to 1, and 0 also stands for unknown. */
void bar_draw(progress_bar *bar, const char *label, double done);

void bar_erase(progress_bar *bar);
