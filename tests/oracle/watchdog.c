/* A process that is kept from a core does not hang, and one that spins or sleeps does. */
#include "tests/support/support.h"

#include "oracle/support/child.h"
#include "oracle/support/clock.h"
#include "oracle/support/watchdog.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#define TIMEOUT 0.2

static void *spin(void *unused) {
    for (volatile bool goes_on = true; goes_on;) {
    }
    return NULL;
}

static void *sleep_for_ever(void *unused) {
    pause();
    return NULL;
}

/* Gets next to no time on a core that anything else wants. */
static void *spin_meekly(void *unused) {
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    return spin(NULL);
}

static void *wait_for_a_meek_thread(void *unused) {
    pthread_t thread;
    pthread_create(&thread, NULL, spin_meekly, NULL);
    pthread_join(thread, NULL);
    return NULL;
}

static pid_t start_on(int core, void *(*work)(void *)) {
    pid_t pid = child_fork(SIGKILL, false);
    assert_true(pid >= 0);
    if (pid > 0)
        return pid;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)core, &only);
    sched_setaffinity(0, sizeof only, &only);
    work(NULL);
    _exit(0);
}

static void end(pid_t pid) {
    kill(pid, SIGKILL);
    child_wait(pid);
}

static bool expires_within(double seconds, pid_t pid) {
    watchdog dog = watchdog_start();
    for (double start = seconds_now(); seconds_now() - start < seconds; usleep(10000))
        if (watchdog_has_expired(&dog, pid, TIMEOUT))
            return true;
    return false;
}

static void a_process_that_spins_or_sleeps_hangs(void **state) {
    void *(*const works[])(void *) = {spin, sleep_for_ever};
    for (size_t i = 0; i < COUNT_OF(works); i++) {
        pid_t pid = start_on(sched_getcpu(), works[i]);
        assert_true(expires_within(60, pid));
        end(pid);
    }
}

static void one_that_waits_for_a_starved_thread_does_not(void **state) {
    int core = sched_getcpu();
    pid_t rival = start_on(core, spin);
    pid_t pid = start_on(core, wait_for_a_meek_thread);
    assert_false(expires_within(3 * TIMEOUT, pid));
    end(pid);
    end(rival);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_that_spins_or_sleeps_hangs),
        cmocka_unit_test(one_that_waits_for_a_starved_thread_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
