#include "fuzz/campaign/spawn.h"

#include "oracle/backends/openmp.h"
#include "oracle/support/child.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

pid_t fork_child(const campaign_folder *folder, int last_signal) {
    pid_t child = child_fork(last_signal, true);
    if (child == 0 && folder)
        close(folder->lock);
    return child;
}

bool is_being_stopped(const volatile sig_atomic_t *interrupted) {
    const double most_seconds = 3;
    for (double deadline = seconds_now() + most_seconds; !*interrupted && seconds_now() < deadline;)
        usleep(2000);
    return *interrupted;
}

/* What a user has set for other fuzzing must not change a campaign. */
static void clear_environment(void) {
    for (char **entry = environ; *entry;) {
        path name = path_of("%.*s", (int)strcspn(*entry, "="), *entry);
        bool is_foreign =
            fnmatch("AFL_*", name.text, 0) == 0 || fnmatch("*SAN_OPTIONS", name.text, 0) == 0;
        if (is_foreign && strchr(*entry, '=') && unsetenv(name.text) == 0)
            entry = environ;
        else
            entry++;
    }
    openmp_sleep_when_idle();
}

static _Noreturn void execute(const char *log, const char *const *arguments) {
    int out = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    complain(out < 0 ? errno
                     : child_become(&(child_program){arguments, {CHILD_DEV_NULL, out, out}, true}),
             "cannot run %s", arguments[0]);
    _exit(STATUS_TROUBLE);
}

void become_engine(const char *log, const char *const *arguments) {
    clear_environment();
    execute(log, arguments);
}

/* The campaign watches time and memory itself. With this many features, the entropic schedule's
 * bookkeeping would take a third of the time. */
static _Noreturn void become_libfuzzer(const char *program, const char *home, const char *corpus,
                                       uint32_t seed) {
    setenv("ASAN_OPTIONS", "symbolize=0", 1);
    execute(path_of("%s/log", home).text,
            (const char *[]){program, path_of("-seed=%u", seed).text,
                             path_of("-max_len=%d", MOST_INPUT_BYTES).text,
                             path_of("-artifact_prefix=%s/crashes/", home).text, "-timeout=0",
                             "-rss_limit_mb=0", "-report_slow_units=100000", "-entropic=0",
                             "-reload=30", "-verbosity=0", corpus, NULL});
}

static _Noreturn void become_afl(const char *program, bool has_mutator, const char *home,
                                 const char *corpus, uint32_t seed) {
    static const char *const switches[] = {
        // Leave the system's settings alone, and share the cores.
        "AFL_SKIP_CPUFREQ",
        "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES",
        "AFL_NO_AFFINITY",
        "AFL_NO_UI",
        "AFL_NO_COLOR",
        "AFL_FAST_CAL",
        "AFL_BENCH_UNTIL_CRASH",
        // Read the shared corpus at the start, and every minute or so.
        "AFL_IMPORT_FIRST",
        "AFL_SYNC_TIME",
    };
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        setenv(switches[i], "1", 1);
    // afl-fuzz insists on the first two of these options.
    setenv("ASAN_OPTIONS", "abort_on_error=1:symbolize=0:detect_leaks=0:malloc_context_size=0", 1);
    if (has_mutator) {
        setenv("AFL_CUSTOM_MUTATOR_LIBRARY", path_of("%s-mutator.so", program).text, 1);
        setenv("AFL_CUSTOM_MUTATOR_ONLY", "1", 1);
        setenv("AFL_DISABLE_TRIM", "1", 1);
    }
    static const char first[] = "lockstep 1\nschedule threads=1\nx = input [1] iota\n";
    path start = path_of("%s/start", home);
    if (!folder_make(start.text) ||
        !file_save(path_of("%s/first", start.text).text, first, strlen(first), false))
        complain(errno, "cannot write in %s", start.text);
    execute(path_of("%s/log", home).text,
            (const char *[]){"afl-fuzz", "-s", path_of("%u", seed).text, "-G",
                             path_of("%d", MOST_INPUT_BYTES).text, "-t", "3600000", "-i",
                             start.text, "-o", home, "-M", "main", "-F", corpus, "--", program,
                             NULL});
}

void become_fuzzer(engine_kind engine, const fuzz_target *target, const char *home,
                   const char *corpus, uint32_t seed) {
    clear_environment();
    path program = target_program(engine, target);
    if (engine == ENGINE_AFL)
        become_afl(program.text, target->cases, home, corpus, seed);
    become_libfuzzer(program.text, home, corpus, seed);
}
