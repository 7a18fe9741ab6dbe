#include "triage/crash.h"

#include "oracle/support/child.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/*
 * Reads the kind of crash from a summary: the words after the sanitizer's name and before the
 * location.
 */
static void read_kind(char *kind, const char *summary) {
    const char *start = strstr(summary, "Sanitizer: ");
    start = start ? start + strlen("Sanitizer: ") : summary;
    const char *end = start + strcspn(start, " ");
    while (*end == ' ' && strcspn(end + 1, " ") == strcspn(end + 1, " /(:."))
        end += 1 + strcspn(end + 1, " ");
    snprintf(kind, NAME_BYTES, "%.*s", (int)(end - start), start);
    if (strstr(summary, " leaked in "))
        snprintf(kind, NAME_BYTES, "leak");
    // The library poisons its padding, so whether an overflow lands there depends on the length.
    if (strcmp(kind, "use-after-poison") == 0)
        snprintf(kind, NAME_BYTES, "heap-buffer-overflow");
}

/* Frames of the sanitizers, of libc and of OpenMP say nothing about the cause. */
static bool is_plumbing(const char *function) {
    static const char *const patterns[] = {
        "__*",  ".omp*",  "(*",     "<null>",  "raise",  "gsignal", "abort",          "pthread_*",
        "free", "*alloc", "memcpy", "memmove", "memset", "memcmp",  "posix_memalign",
    };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (fnmatch(patterns[i], function, 0) == 0)
            return true;
    return false;
}

crash_cause crash_cause_of(const char *summary, const char *log) {
    crash_cause cause = {0};
    read_kind(cause.kind, summary);
    memcpy(cause.phrase, cause.kind, sizeof cause.phrase);
    // Stored signatures give a signal by its number.
    for (int number = 1; number < NSIG; number++)
        if (strcmp(summary, describe_signal(number).text) == 0)
            snprintf(cause.kind, sizeof cause.kind, "signal %d", number);
    int found = 0;
    for (const char *line = strstr(log, "    #0 "); line && found < CRASH_FRAMES;) {
        char text[512];
        char function[NAME_BYTES];
        int length = (int)strcspn(line, "\n");
        snprintf(text, sizeof text, "%.*s", length, line);
        // ThreadSanitizer prints no address.
        if (sscanf(text, " #%*d 0x%*x in %63s", function) != 1 &&
            sscanf(text, " #%*d %63s", function) != 1)
            break;
        // The frames that called a plugin are Lockstep's own and may change, so they are left out.
        if (found > 0 && strstr(text, "oracle/backends/plugin/"))
            break;
        if (!is_plumbing(function) && strncmp(function, "0x", 2) != 0)
            snprintf(cause.frames[found++], NAME_BYTES, "%s", function);
        line = line[length] ? line + length + 1 : NULL;
    }
    return cause;
}
