#include "oracle/support/bar.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "oracle/support/clock.h"

#define QUIET_SECONDS 2.0

enum {
    WIDTH = 30,
};

progress_bar bar_start(bool is_wanted) {
    return (progress_bar){is_wanted && isatty(STDERR_FILENO), .started = seconds_now()};
}

void bar_draw(progress_bar *bar, const char *label, double done) {
    double elapsed = seconds_now() - bar->started;
    if (!bar->is_wanted || elapsed < QUIET_SECONDS)
        return;
    char cells[WIDTH + 1] = "";
    int moving = (int)fmod(elapsed / BAR_SECONDS, WIDTH);
    for (int i = 0; i < WIDTH; i++)
        cells[i] = (done > 0 ? i < done * WIDTH : i == moving) ? '#' : '.';
    fprintf(stderr, "\r[%s] %s %s\033[K", cells, format_duration(elapsed).text, label);
    bar->is_drawn = true;
}

void bar_erase(progress_bar *bar) {
    if (bar->is_drawn)
        fputs("\r\033[K", stderr);
    bar->is_drawn = false;
}
