#include "oracle/worker/post_mortem.h"

#include "oracle/support/child.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* The reference runs first and is far slower than any sound backend, so one call that takes nearly
 * all of the time has hung. Anything less may only be a large case. */
#define HANG_SHARE 0.9
#define SHORTEST_HANG 0.1

/* For "%.*s": the rest of the line. */
#define LINE(text) (int)strcspn(text, "\n"), text

static const char *find_exhaustion(const char *log) {
    static const char *const signs[] = {
        "libgomp: Thread creation failed",
        "libgomp: Out of memory",
        "OMP: Error #34: System unable to allocate",
        "Sanitizer: out of memory",
        "Sanitizer failed to allocate",
    };
    const char *found = NULL;
    for (size_t i = 0; !found && i < sizeof signs / sizeof *signs; i++)
        found = strstr(log, signs[i]);
    return found;
}

static void judge_timeout(const worker_memory *last, time_limits limits, verdict *v) {
    double in_stage = seconds_now() - last->progress.since;
    if (verdict_status(&last->verdict) == STATUS_FINDING) {
        *v = last->verdict; // The worker found a failure, but had not yet located it.
    } else if (last->progress.stage == STAGE_BACKEND &&
               in_stage >= fmax(HANG_SHARE * limits.call, SHORTEST_HANG)) {
        verdict_set(v, OUTCOME_HANG, "no result after %g s (--timeout)", limits.call);
        v->by = last->progress.by;
    } else {
        verdict_set(v, OUTCOME_LIMIT, "the case takes longer than %g s; raise --timeout",
                    limits.whole_case);
    }
}

static void judge_crash(const char *log, int status, verdict *v) {
    const char *summary = strstr(log, "SUMMARY: ");
    if (summary)
        verdict_set(v, OUTCOME_CRASH, "%.*s", LINE(summary + strlen("SUMMARY: ")));
    else if (WIFSIGNALED(status))
        verdict_set(v, OUTCOME_CRASH, "%s", describe_signal(WTERMSIG(status)).text);
    else
        verdict_set(v, OUTCOME_CRASH, "it exited with status %d", WEXITSTATUS(status));
}

void post_mortem(const process *child, int status, const worker_memory *last, time_limits limits,
                 verdict *v) {
    const char *exhaustion = find_exhaustion(child->log);
    if (child->timed_out) {
        judge_timeout(last, limits, v);
    } else if (exhaustion) {
        verdict_set(v, OUTCOME_LIMIT, "%.*s", LINE(exhaustion));
    } else if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM ||
                                       WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGHUP ||
                                       WTERMSIG(status) == SIGXCPU)) {
        verdict_set(v, OUTCOME_LIMIT, "the worker was killed (%s), perhaps for lack of memory",
                    strsignal(WTERMSIG(status)));
    } else if (last->progress.stage == STAGE_HOUSEKEEPING) {
        verdict_set(v, OUTCOME_NO_WORKER, "the worker stopped: %.*s", LINE(child->log));
    } else {
        judge_crash(child->log, status, v);
        v->by = last->progress.by;
    }
}
