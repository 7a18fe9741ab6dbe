#include "oracle/support/clock.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

duration_text format_duration(double seconds) {
    long whole = lround(fmax(seconds, 0));
    duration_text result;
    snprintf(result.text, sizeof result.text, "%ld:%02d:%02d", whole / 3600, (int)(whole / 60 % 60),
             (int)(whole % 60));
    return result;
}
