#include "fuzz/campaign/triage_child.h"

#include "fuzz/campaign/messages.h"
#include "fuzz/campaign/spawn.h"
#include "fuzz/shared/sampler.h"
#include "oracle/case/file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
    /* A runtime in Python takes seconds to start, so its child serves this many inputs. Any other
     * backend gets fresh workers for each. */
    REMOTE_INPUTS = 25,
};

typedef struct triage_task {
    path input;
    double seen_after, deadline;
} triage_task;

static json_t *origin_of(const campaign *c, double seconds) {
    return json_pack("{sO sf}", "seed", json_object_get(c->record, "seed"), "seen_after_seconds",
                     round(seconds * 100) / 100);
}

triager triager_for(const campaign *c, panel *judges) {
    return (triager){c->folder.dir.text, judges, c->plan.order, origin_of(c, campaign_seconds(c))};
}

pid_t fork_triager(campaign *c, triager *t) {
    static panel judges;
    pid_t child = fork_child(&c->folder, SIGKILL);
    if (child < 0)
        report_trouble(c, "cannot start triage: %s", strerror(errno));
    if (child == 0) {
        panel_open(&judges, PANEL_ALL);
        *t = triager_for(c, &judges);
    }
    return child;
}

static triage_end triage_sample(const triager *t, const char *input) {
    const char *name = strrchr(input, '/') + 1;
    case_error error;
    size_t length;
    char *text = case_file_load(input, &length, &error);
    triage_result result = {.how = FILED_TROUBLE};
    if (text)
        triage_input(t, text, length, sample_symptom(name), &result);
    free(text);
    if (result.how == FILED_UNFIT && result.seen.verdict.outcome == OUTCOME_LIMIT) {
        complain(0, "%s", result.seen.verdict.message);
        return TRIAGE_UNCHECKED;
    }
    if (result.how == FILED_TROUBLE || unlink(input) != 0)
        return TRIAGE_TROUBLE;
    if (result.how == FILED_NOTHING && sample_only_took_long(name))
        return TRIAGE_SLOW;
    return result.how == FILED_NOTHING || result.how == FILED_UNFIT ? TRIAGE_GONE : TRIAGE_FILED;
}

static _Noreturn void serve(const campaign *c, triager *t, int channel) {
    for (triage_task task; recv(channel, &task, sizeof task, 0) == sizeof task;) {
        json_decref(t->origin);
        t->origin = origin_of(c, task.seen_after);
        t->deadline = task.deadline;
        triage_end end = triage_sample(t, task.input.text);
        send(channel, &end, sizeof end, MSG_NOSIGNAL);
    }
    _exit(STATUS_CLEAN);
}

static bool start(campaign *c) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        report_trouble(c, "cannot start triage: %s", strerror(errno));
        return false;
    }
    triager t;
    pid_t child = fork_triager(c, &t);
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        serve(c, &t, ends[1]);
    if (child < 0)
        close(ends[0]);
    else
        c->triager = (triage_child){child, ends[0]};
    return child > 0;
}

bool triage_child_begin(campaign *c, double deadline) {
    if (c->triager.pid && waitpid(c->triager.pid, NULL, WNOHANG) > 0) {
        close(c->triager.channel);
        c->triager.pid = 0;
    }
    if (!c->triager.pid && !start(c))
        return false;
    triage_task task = {c->triaged_input, campaign_seconds(c), deadline};
    send(c->triager.channel, &task, sizeof task, MSG_NOSIGNAL);
    c->triager.inputs++;
    c->triager.busy_since = seconds_now();
    return true;
}

triage_end triage_child_poll(campaign *c, int *status) {
    triage_end end;
    if (recv(c->triager.channel, &end, sizeof end, MSG_DONTWAIT) == sizeof end) {
        c->triager.busy_since = 0;
        if (c->triager.inputs >= (c->plan.order.info->supports.is_remote ? REMOTE_INPUTS : 1))
            triage_child_kill(c);
        return end;
    }
    if (waitpid(c->triager.pid, status, WNOHANG) <= 0)
        return TRIAGE_PENDING;
    close(c->triager.channel);
    c->triager = (triage_child){0};
    return WIFSIGNALED(*status) ? TRIAGE_KILLED : TRIAGE_TROUBLE;
}

void triage_child_kill(campaign *c) {
    if (c->triager.pid) {
        kill(c->triager.pid, SIGKILL);
        waitpid(c->triager.pid, NULL, 0);
        close(c->triager.channel);
    }
    c->triager = (triage_child){0};
}
