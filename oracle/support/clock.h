/* Time. */
#pragma once

/* Seconds on a clock that all processes share. */
double seconds_now(void);
