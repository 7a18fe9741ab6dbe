#include "oracle/support/watchdog.h"

#include "oracle/support/clock.h"
#include "oracle/support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the seconds that the process's main thread has spent waiting for a core. */
static double seconds_queued(pid_t pid) {
    char line[128] = "";
    FILE *in = fopen(path_of("/proc/%d/schedstat", (int)pid).text, "re");
    const char *second = in && fgets(line, sizeof line, in) ? strchr(line, ' ') : NULL;
    if (in)
        fclose(in);
    return second ? strtod(second, NULL) * 1e-9 : 0;
}

watchdog watchdog_start(void) {
    return (watchdog){seconds_now(), 0, -1};
}

bool watchdog_has_expired(watchdog *dog, pid_t watched, double timeout) {
    double now = seconds_now();
    if (now - dog->looked_at < SUSPENSION_SECONDS)
        dog->awake += now - dog->looked_at;
    dog->looked_at = now;
    if (dog->queued < 0)
        dog->queued = seconds_queued(watched);
    return dog->awake >= timeout &&
           dog->awake - (seconds_queued(watched) - dog->queued) >= timeout / 4;
}
