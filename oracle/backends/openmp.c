#include "oracle/backends/openmp.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* LLVM's OpenMP leaves a file in /dev/shm for each process that does not exit in good order. The
 * file only guards against a second copy of the runtime, so it can go at once. */
void openmp_prepare(void) {
    static _Thread_local pid_t prepared;
    pid_t self = getpid();
    if (prepared == self || omp_get_max_threads() < 1)
        return;
    prepared = self;
    char name[64];
    snprintf(name, sizeof name, "/__KMP_REGISTERED_LIB_%d_%d", (int)self, (int)getuid());
    shm_unlink(name);
}

void openmp_sleep_when_idle(void) {
    setenv("OMP_WAIT_POLICY", "passive", 0);
    setenv("KMP_BLOCKTIME", "0", 0);
}

void openmp_unbind(void) {
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY"))
        return;
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int cores[CPU_SETSIZE];
        omp_get_place_proc_ids(place, cores);
        for (int i = 0; i < omp_get_place_num_procs(place); i++)
            CPU_SET((size_t)cores[i], &all);
    }
    sched_setaffinity(0, sizeof all, &all);
    unsetenv("OMP_PROC_BIND");
    unsetenv("OMP_PLACES");
    unsetenv("GOMP_CPU_AFFINITY");
}
