#include "fuzz/engine/guard.h"

#include "fuzz/engine/engine.h"
#include "fuzz/shared/stall.h"
#include "oracle/support/child.h"

#include <errno.h>
#include <error.h>
#include <poll.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * Seconds to wait for one call of a backend that is already known to hang. Triage checks each input
 * that takes longer.
 */
#define SHORT_WAIT 0.05

/* Memory shared with the helper, which holds the counters of each kind in turn. */
static uint8_t *common;
static pid_t helper;
static int channel;

/*
 * Copies the counters to the common memory in the helper, and from it in the engine. Returns their
 * number, and copies nothing before that memory is mapped.
 */
static size_t pass_counters(bool is_helper) {
    size_t passed = 0;
    for (counter_kind kind = 0; kind < COUNTER_KINDS; kind++) {
        counters own = engine_counters(kind);
        if (common)
            memcpy(is_helper ? common + passed : own.start, is_helper ? own.start : common + passed,
                   own.count);
        passed += own.count;
    }
    return passed;
}

static void serve(int requests, void (*check)(void)) {
    // The engine must not hear of this process's death.
    __sanitizer_set_death_callback(NULL);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    for (char byte; read(requests, &byte, 1) == 1;) {
        engine_forget_input();
        check();
        pass_counters(true);
        send(requests, &byte, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

static void start_helper(void (*check)(void)) {
    if (!common)
        common = mmap(NULL, pass_counters(false), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2] = {-1, -1};
    if (common == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        (helper = child_fork(SIGKILL, false)) < 0)
        error(STATUS_TROUBLE, errno, "cannot start a helper");
    close(ends[helper == 0 ? 0 : 1]);
    if (helper == 0)
        serve(ends[1], check);
    channel = ends[0];
}

static outcome stall_of_helper(const shared_state *shared, const fuzzer_status *fuzzer,
                               stall_watch *watch) {
    progress now = fuzzer->progress;
    if (shared->knows_hang && !shared->info.supports.is_remote && now.stage == STAGE_BACKEND &&
        seconds_now() - now.since > SHORT_WAIT)
        return OUTCOME_LIMIT;
    return stall_of(shared, fuzzer, helper, watch);
}

outcome run_guarded(const shared_state *shared, fuzzer_status *fuzzer, void (*check)(void)) {
    if (!helper)
        start_helper(check);
    char byte = 0;
    send(channel, &byte, 1, MSG_NOSIGNAL);
    outcome stall = OUTCOME_OK;
    stall_watch watch = {0};
    while (stall == OUTCOME_OK && poll(&(struct pollfd){channel, POLLIN, 0}, 1, 10) <= 0)
        stall = stall_of_helper(shared, fuzzer, &watch);
    if (stall == OUTCOME_OK && read(channel, &byte, 1) == 1) {
        pass_counters(false);
        return OUTCOME_OK;
    }
    int status = 0;
    if (stall != OUTCOME_OK)
        kill(helper, SIGKILL);
    waitpid(helper, &status, 0);
    close(channel);
    helper = 0;
    if (stall != OUTCOME_OK)
        return stall;
    // A helper that was killed from outside may not have crashed, so its input is treated as one
    // that took long.
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL ? OUTCOME_LIMIT : OUTCOME_CRASH;
}
