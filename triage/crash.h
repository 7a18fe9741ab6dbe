/* The cause of a crash, from a sanitizer's report. */
#pragma once

#include "oracle/check/verdict.h"

enum {
    CRASH_FRAMES = 3,
};

typedef struct crash_cause {
    char kind[NAME_BYTES];                 /* such as "heap-buffer-overflow" or "signal 11" */
    char phrase[NAME_BYTES];               /* The kind for people, which names a signal. */
    char frames[CRASH_FRAMES][NAME_BYTES]; /* functions, innermost first; empty if unknown */
} crash_cause;

/* `summary` is a crash verdict's message. */
crash_cause crash_cause_of(const char *summary, const char *log);
