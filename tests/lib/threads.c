/* The library after fork(), without room for threads, and on busy cores. */
#include "tests/support/support.h"

#include "lib/fast/backoff.h"
#include "lib/fast/build.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

enum {
    CELLS = 1000,
    LEAVES = 8,
    PATIENCE_SECONDS = 60,
    /* The sanitizers allow no threads after fork(), or need all of the address space. */
    IS_SANITIZED = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer),
};

static bool sums_rightly(int threads) {
    ls_tensor *x = ls_tensor_new(EXTENTS(CELLS), NULL);
    for (int i = 0; i < CELLS; i++)
        x->cells[i] = (float)i;
    ls_schedule schedule = {.threads = threads, .grain = 10};
    ls_tensor *y = ls_binary(LS_OP_ADD, x, x, NULL, &schedule, NULL);
    bool is_right = y != NULL;
    for (int i = 0; is_right && i < CELLS; i++)
        is_right = y->cells[i] == (float)(2 * i);
    ls_tensor_free(y);
    ls_tensor_free(x);
    return is_right;
}

static void assert_in_a_child(bool (*holds)(void)) {
    if (IS_SANITIZED)
        skip();
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(holds() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

typedef struct census {
    pthread_t caller;
    atomic_int *by_others;
    useconds_t others_delay;
} census;

static void note_thread(const void *job, int64_t first, int64_t length) {
    const census *c = job;
    bool is_other = !pthread_equal(pthread_self(), c->caller);
    *c->by_others += is_other;
    if (is_other)
        usleep(c->others_delay);
}

/* Returns how many of the leaves other threads took. */
static int leaves_given_away(int threads, useconds_t others_delay) {
    atomic_int by_others = 0;
    census c = {pthread_self(), &by_others, others_delay};
    ls_build(LEAVES, &(ls_machine){threads, 1, NULL}, note_thread, &c);
    return by_others;
}

/* Gives each thread a stack so large that the address space has room for just `threads`. */
static bool leave_room_for(rlim_t threads) {
    const rlim_t stack = (rlim_t)2 << 30;
    pthread_attr_t attributes;
    struct rlimit limit = {threads * stack + stack / 2, RLIM_INFINITY};
    setenv("OMP_STACKSIZE", "2G", 1); // LLVM's OpenMP does not take the default size
    return pthread_attr_init(&attributes) == 0 &&
           pthread_attr_setstacksize(&attributes, stack) == 0 &&
           pthread_setattr_default_np(&attributes) == 0 && setrlimit(RLIMIT_AS, &limit) == 0;
}

static bool works_with_no_room(void) {
    return leave_room_for(0) && sums_rightly(4) && leaves_given_away(4, 0) == 0;
}

static bool works_with_room_for_one(void) {
    return leave_room_for(1) && sums_rightly(4) && leaves_given_away(4, 0) == LEAVES / 2;
}

static void it_makes_do_with_the_threads_that_it_can_have(void **state) {
    assert_in_a_child(works_with_no_room);
    assert_in_a_child(works_with_room_for_one);
}

static bool has_its_threads(void) {
    return leaves_given_away(2, 0) == LEAVES / 2;
}

static void the_child_of_a_process_with_one_thread_gets_threads(void **state) {
    assert_in_a_child(has_its_threads);
}

static bool sums_on_two_threads(void) {
    return sums_rightly(2);
}

static void it_runs_after_fork_in_both_processes(void **state) {
    assert_true(sums_rightly(2));
    assert_in_a_child(sums_on_two_threads);
    assert_true(sums_rightly(2) && has_its_threads());
}

typedef struct stall {
    int given_at_first, given_after_stall, given_once_repaid;
} stall;

static void *meet_a_stall(void *argument) {
    stall *s = argument;
    s->given_at_first = leaves_given_away(2, 250 * 1000);
    s->given_after_stall = leaves_given_away(2, 0);
    ls_backoff_after_working_alone(1);
    s->given_once_repaid = leaves_given_away(2, 0);
    return NULL;
}

/* Each thread has its own balance, and reads the policy for itself. */
static stall stall_under(const char *policy) {
    stall s = {0};
    pthread_t thread;
    setenv("OMP_WAIT_POLICY", policy, 1);
    assert_int_equal(pthread_create(&thread, NULL, meet_a_stall, &s), 0);
    pthread_join(thread, NULL);
    return s;
}

static void it_works_alone_after_a_stall_unless_threads_sleep(void **state) {
    stall spinning = stall_under("active");
    assert_int_equal(spinning.given_at_first, LEAVES / 2);
    assert_int_equal(spinning.given_after_stall, 0);
    assert_int_equal(spinning.given_once_repaid, LEAVES / 2);
    assert_int_equal(stall_under("PASSIVE").given_after_stall, LEAVES / 2);
}

/* Counts the regions that each lose 4 ms, as when threads are made, until it works alone. */
static void *count_slow_regions(void *count) {
    for (; !ls_backoff_is_on() && *(int *)count < 100; ++*(int *)count)
        ls_backoff_after_region(0.005, (float[]){0.001F, 0.001F}, 2);
    return NULL;
}

static void a_slow_start_is_forgiven_but_not_for_long(void **state) {
    int count = 0;
    pthread_t thread;
    setenv("OMP_WAIT_POLICY", "active", 1);
    assert_int_equal(pthread_create(&thread, NULL, count_slow_regions, &count), 0);
    pthread_join(thread, NULL);
    assert_in_range(count, 2, 5);
}

int main(void) {
    setenv("OMP_WAIT_POLICY", "passive", 1); // so that no test backs off by chance
    // The first two need a process that has had no thread yet.
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_makes_do_with_the_threads_that_it_can_have),
        cmocka_unit_test(the_child_of_a_process_with_one_thread_gets_threads),
        cmocka_unit_test(it_runs_after_fork_in_both_processes),
        cmocka_unit_test(it_works_alone_after_a_stall_unless_threads_sleep),
        cmocka_unit_test(a_slow_start_is_forgiven_but_not_for_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
