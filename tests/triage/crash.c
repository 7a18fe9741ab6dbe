/* Reading a crash's cause from each sanitizer's kind of report. */
#include "tests/support/support.h"

#include "triage/crash.h"

static void kinds(void **state) {
    static const char *const samples[][2] = {
        {"AddressSanitizer: SEGV /src/a.c:9:3 in f", "SEGV"},
        {"AddressSanitizer: use-after-poison a.c:9 in f", "heap-buffer-overflow"},
        {"AddressSanitizer: 48 byte(s) leaked in 2 allocation(s).", "leak"},
        {"ThreadSanitizer: data race (/bin/worker+0x12) in f", "data race"},
        {"SIGSEGV (Segmentation fault)", "signal 11"},
        {"SIGFPE (Floating point exception)", "signal 8"},
        {"signal 10 (User defined signal 1)", "signal 10"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_string_equal(crash_cause_of(samples[i][0], "").kind, samples[i][1]);
}

static void frames_are_the_first_stack_without_its_plumbing(void **state) {
    crash_cause cause = crash_cause_of("", "READ of size 4\n"
                                           "    #0 0x55 in __asan_memcpy (/bin/worker+0x1)\n"
                                           "    #1 0x56 in copy_leaf /src/move.c:3:1\n"
                                           "    #2 0x57  (/lib/libomp.so.5+0x2)\n"
                                           "    #3 0x58 in ls_build /src/build.c:4:1\n\n"
                                           "    #0 0x59 in allocate /src/run.c:5:1\n");
    assert_string_equal(cause.frames[0], "copy_leaf");
    assert_string_equal(cause.frames[1], "ls_build");
    assert_string_equal(cause.frames[2], "");
    cause = crash_cause_of("", "  Write of size 8:\n    #0 run_leaves /src/build.c:3 (w+0x1)");
    assert_string_equal(cause.frames[0], "run_leaves");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds),
        cmocka_unit_test(frames_are_the_first_stack_without_its_plumbing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
