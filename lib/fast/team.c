#include "lib/fast/team.h"

#include "lib/ir/schedule.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define HAS_HAD_THREADS (!__libc_single_threaded)
#else
#define HAS_HAD_THREADS true
#endif

/* OpenMP keeps a pool of threads for each thread that begins parallel regions. */
static _Thread_local int pooled;
static _Thread_local bool pool_is_lost;

/* The pool may come from the program's own use of OpenMP, so any earlier thread counts. LLVM's
 * OpenMP makes a new pool by itself. */
static void after_fork_in_child(void) {
    pooled = 0;
#ifndef KMP_VERSION_MAJOR
    pool_is_lost = HAS_HAD_THREADS;
#endif
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

typedef struct trial_thread {
    pthread_t handle;
    pthread_mutex_t *gate;
    long id;
} trial_thread;

static void *wait_at_gate(void *argument) {
    trial_thread *self = argument;
    self->id = syscall(SYS_gettid);
    pthread_mutex_lock(self->gate);
    pthread_mutex_unlock(self->gate);
    return NULL;
}

/* Returns how many of `wanted` more threads can exist at once, by making them. */
static int room_for_threads(int wanted) {
    trial_thread threads[LS_MAX_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&gate);
    int made = 0;
    for (; made < wanted; made++) {
        threads[made].gate = &gate;
        if (pthread_create(&threads[made].handle, NULL, wait_at_gate, &threads[made]) != 0)
            break;
    }
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < made; i++) {
        pthread_join(threads[i].handle, NULL);
        // A joined thread counts against the limits until the kernel has forgotten it.
        while (syscall(SYS_tgkill, getpid(), threads[i].id, 0) == 0)
            sched_yield();
    }
    return made;
}

int ls_team_size(int wanted, int most) {
    // The threads of a nested region are made anew each time, and the cores are taken already.
    if (pool_is_lost || omp_in_parallel())
        return 1;
    int helpers = pooled < most ? pooled : most - 1;
    if (helpers < wanted - 1)
        helpers += room_for_threads(wanted - 1 - helpers);
#ifdef KMP_VERSION_MAJOR
    pooled = helpers > pooled ? helpers : pooled; // LLVM's OpenMP keeps its spare threads
#else
    pooled = helpers;
#endif
    return helpers + 1;
}
