/* Time. */
#pragma once

/* Seconds on a clock that all processes share. */
double seconds_now(void);

typedef struct duration_text {
    char text[32];
} duration_text;

/* Formats a duration as in "1:02:03". */
duration_text format_duration(double seconds);
