#include "oracle/support/cores.h"

#include <sched.h>

/* Starting from the core that this runs on spreads several campaigns over the machine. */
int keep_to_cores(int jobs) {
    cpu_set_t allowed;
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return jobs > 0 ? jobs : 1;
    int first = sched_getcpu();
    for (int i = 0; i < CPU_SETSIZE && (jobs == 0 || CPU_COUNT(&chosen) < jobs); i++)
        if (CPU_ISSET((size_t)(first + i) % CPU_SETSIZE, &allowed))
            CPU_SET((size_t)(first + i) % CPU_SETSIZE, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
    return CPU_COUNT(&chosen);
}
