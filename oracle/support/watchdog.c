#include "oracle/support/watchdog.h"

#include "oracle/support/clock.h"
#include "oracle/support/files.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static bool is_runnable(pid_t pid, const char *thread) {
    char line[128] = "";
    FILE *in = fopen(path_of("/proc/%d/task/%s/stat", (int)pid, thread).text, "re");
    const char *after_name = in && fgets(line, sizeof line, in) ? strrchr(line, ')') : NULL;
    if (in)
        fclose(in);
    return after_name && strncmp(after_name, ") R", 3) == 0;
}

static bool wants_a_core(pid_t pid) {
    listing threads = folder_list(path_of("/proc/%d/task", (int)pid).text);
    bool wants = false;
    for (int i = 0; i < threads.count && !wants; i++)
        wants = is_runnable(pid, threads.entries[i]->d_name);
    listing_free(&threads);
    return wants;
}

/* Returns the seconds that all the process's threads have run, or NaN if that is not known. */
static double seconds_run(pid_t pid) {
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return NAN;
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

watchdog watchdog_start(void) {
    return (watchdog){.looked_at = seconds_now(), .had_run = NAN};
}

bool watchdog_has_expired(watchdog *dog, pid_t watched, double timeout) {
    double now = seconds_now();
    double passed = now - dog->looked_at < SUSPENSION_SECONDS ? now - dog->looked_at : 0;
    dog->looked_at = now;
    dog->awake += passed;
    if (dog->awake < timeout / 4)
        return false;
    double has_run = seconds_run(watched);
    // fmin() passes over a NaN, so time that is not known to be lost counts as free.
    dog->free += wants_a_core(watched) ? fmax(0, fmin(passed, has_run - dog->had_run)) : passed;
    dog->had_run = has_run;
    return dog->awake >= timeout && dog->free >= timeout / 4;
}
