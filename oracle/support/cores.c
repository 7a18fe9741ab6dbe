#include "oracle/support/cores.h"

#include "oracle/support/clock.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <time.h>

/* Several of the scheduler's time slices. */
#define SPIN_SECONDS 0.02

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

typedef struct spinner {
    pthread_t thread;
    double began, share;
    bool runs;
} spinner;

static void *spin(void *argument) {
    spinner *self = argument;
    while (seconds_now() - self->began < SPIN_SECONDS)
        continue;
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    self->share =
        ((double)used.tv_sec + (double)used.tv_nsec / 1e9) / (seconds_now() - self->began);
    return NULL;
}

static void start_spinner(spinner *self, size_t core) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof only, &only);
    self->began = seconds_now();
    self->runs = pthread_create(&self->thread, &attributes, spin, self) == 0;
    pthread_attr_destroy(&attributes);
}

double free_share_of_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 0;
    spinner spinners[CPU_SETSIZE] = {0};
    // This thread's own core comes last, or its spinner would hold up the start of the others.
    size_t own = (size_t)sched_getcpu();
    for (size_t i = 1; i <= CPU_SETSIZE; i++)
        if (CPU_ISSET((own + i) % CPU_SETSIZE, &allowed))
            start_spinner(&spinners[(own + i) % CPU_SETSIZE], (own + i) % CPU_SETSIZE);
    double least = 1;
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        if (spinners[core].runs)
            pthread_join(spinners[core].thread, NULL);
        if (CPU_ISSET(core, &allowed))
            least = fmin(least, spinners[core].share);
    }
    return least;
}
