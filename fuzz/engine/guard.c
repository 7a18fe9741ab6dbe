#include "fuzz/engine/guard.h"

#include "fuzz/engine/engine.h"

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

/* For one call of a backend that is already known to hang. Triage checks each such input. */
#define SHORT_WAIT 0.05

typedef struct exchange {
    progress progress;
    uint8_t counters[]; /* of each kind in turn */
} exchange;

static exchange *common;
static pid_t helper;
static int channel;

/* Copies the engine's counters to the exchange, or back. With no exchange yet, only counts them. */
static size_t pass_counters(bool is_helper) {
    size_t passed = 0;
    for (counter_kind kind = 0; kind < COUNTER_KINDS; kind++) {
        counters own = engine_counters(kind);
        if (common)
            memcpy(is_helper ? common->counters + passed : own.start,
                   is_helper ? own.start : common->counters + passed, own.count);
        passed += own.count;
    }
    return passed;
}

static void serve(int requests, void (*check)(progress *)) {
    // The engine must not hear of this process's death.
    __sanitizer_set_death_callback(NULL);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (char byte; read(requests, &byte, 1) == 1;) {
        engine_forget_input();
        check(&common->progress);
        pass_counters(true);
        send(requests, &byte, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

static void start_helper(void (*check)(progress *)) {
    if (!common)
        common = mmap(NULL, sizeof *common + pass_counters(false), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2] = {-1, -1};
    if (common == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        (helper = fork()) < 0)
        error(STATUS_TROUBLE, errno, "cannot start a helper");
    close(ends[helper == 0 ? 0 : 1]);
    if (helper == 0)
        serve(ends[1], check);
    channel = ends[0];
}

static bool has_hung(const campaign_board *shared, double started) {
    double now = seconds_now();
    return now - started > shared->timeout ||
           (shared->knows_hang && common->progress.stage == STAGE_BACKEND &&
            now - common->progress.since > SHORT_WAIT);
}

outcome run_guarded(const campaign_board *shared, void (*check)(progress *watched)) {
    if (!helper)
        start_helper(check);
    progress_enter(&common->progress, STAGE_ORACLE, NULL);
    double started = seconds_now();
    char byte = 0;
    send(channel, &byte, 1, MSG_NOSIGNAL);
    bool hung = false;
    while (!hung && poll(&(struct pollfd){channel, POLLIN, 0}, 1, 10) <= 0)
        hung = has_hung(shared, started);
    if (!hung && read(channel, &byte, 1) == 1) {
        pass_counters(false);
        return OUTCOME_OK;
    }
    int status = 0;
    if (hung)
        kill(helper, SIGKILL);
    waitpid(helper, &status, 0);
    close(channel);
    helper = 0;
    // Killed from outside, it is in as much doubt as one that only took long.
    return hung || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) ? OUTCOME_HANG
                                                                        : OUTCOME_CRASH;
}
