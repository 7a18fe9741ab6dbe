#include "fuzz/campaign/inbox.h"

#include "fuzz/campaign/messages.h"
#include "fuzz/campaign/spawn.h"
#include "fuzz/shared/sampler.h"
#include "oracle/case/file.h"
#include "oracle/case/find.h"
#include "triage/culprit.h"
#include "triage/recheck.h"
#include "triage/report/report.h"
#include "triage/triage.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Further exit statuses of the triage child. */
    UNCHECKED = 3, /* Triage could not judge the input. */
    PASSED,
};

enum {
    SEED_POLL_MICROSECONDS = 5000,
};

static bool is_fixed(const json_t *record) {
    return strcmp(text_at(record, "status"), FINDING_FIXED) == 0;
}

size_t count_open_findings(const campaign *c) {
    size_t count = 0;
    const char *name;
    json_t *record;
    json_object_foreach(c->findings, name, record) {
        count += !is_fixed(record) && !finding_is_known(c->known, record);
    }
    return count;
}

static bool has_open_hang(json_t *findings) {
    const char *name;
    json_t *record;
    json_object_foreach(findings, name, record) {
        if (!is_fixed(record) &&
            strcmp(text_at(record, "outcome"), outcome_table[OUTCOME_HANG].name) == 0)
            return true;
    }
    return false;
}

bool load_findings(campaign *c, bool announces) {
    json_t *findings = findings_load(c->folder.dir.text);
    if (!findings)
        return false;
    bool has_news = false;
    const char *name;
    json_t *record;
    json_object_foreach(findings, name, record) {
        if (!announces || json_object_get(c->findings, name))
            continue;
        has_news = true;
        say(c, "%s after %s: %s%s\n  %s",
            finding_is_known(c->known, record) ? "known finding" : "finding",
            format_duration(campaign_seconds(c)).text, text_at(record, "title"),
            culprit_clause(record).text, finding_path(c->plan.dir, name, "repro.case").text);
    }
    json_decref(c->findings);
    c->findings = findings;
    c->shared->knows_hang = has_open_hang(findings) || has_open_hang(c->known);
    if (has_news)
        report_write(c->folder.dir.text);
    return true;
}

/* The caller releases the returned triager's `origin`. */
static triager triager_for(const campaign *c, panel *judges) {
    return (triager){c->folder.dir.text, judges, c->plan.order,
                     json_pack("{sO sf}", "seed", json_object_get(c->record, "seed"),
                               "seen_after_seconds", round(campaign_seconds(c) * 100) / 100)};
}

/* Forks a triage child with its own workers. Returns in both processes, as fork() does. */
static pid_t fork_triager(campaign *c, triager *t) {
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

static bool was_stopped(const campaign *c, int status) {
    return WIFSIGNALED(status) && is_being_stopped(c->interrupted);
}

bool recheck_findings(campaign *c) {
    if (json_object_size(c->findings) == 0)
        return true;
    say(c, "%zu earlier finding%s; rechecking those of %s", json_object_size(c->findings),
        json_object_size(c->findings) == 1 ? "" : "s", c->plan.order.backend);
    triager t;
    pid_t child = fork_triager(c, &t);
    if (child == 0)
        _exit(triage_recheck(&t, c->is_resumed) ? STATUS_CLEAN : STATUS_TROUBLE);
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) < 0 || !load_findings(c, false))
        return false;
    if (status != 0 && !was_stopped(c, status))
        report_trouble(c, "not every earlier finding could be rechecked");
    const char *name;
    json_t *record;
    json_object_foreach(c->findings, name, record) {
        say(c, "  %-13s %s", text_at(record, "status"), name);
    }
    return true;
}

static void check_seed(void *context, const char *where, const char *trouble) {
    const triager *t = context;
    case_error error;
    work_order order = t->order;
    char *text = trouble ? NULL : case_file_load(where, &order.text_length, &error);
    order.text = text;
    triage_result result = {.how = FILED_NOTHING};
    if (text)
        panel_judge(t->judges, PANEL_USUAL, &order, &result.seen);
    if (verdict_status(&result.seen.verdict) == STATUS_FINDING)
        triage_input(t, text, order.text_length, NULL, &result);
    if (result.how == FILED_TROUBLE)
        _exit(STATUS_TROUBLE);
    if (verdict_status(&result.seen.verdict) == STATUS_TROUBLE)
        complain(0, "%s is only a seed, and was not checked as it is: %s", where,
                 result.seen.verdict.message);
    free(text);
}

bool check_seeds(campaign *c) {
    if (!c->plan.seeds[0])
        return true;
    triager t;
    pid_t child = fork_triager(c, &t);
    if (child == 0) {
        for (const char **seeds = c->plan.seeds; *seeds; seeds++)
            find_cases(*seeds, check_seed, &t);
        _exit(STATUS_CLEAN);
    }
    if (child < 0)
        return false;
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (*c->interrupted)
            kill(-child, SIGKILL);
        usleep(SEED_POLL_MICROSECONDS);
    }
    if (status != 0 && !was_stopped(c, status))
        report_trouble(c, "not every seed could be checked");
    return load_findings(c, true);
}

static _Noreturn void triage_sample(const campaign *c, triager *t, const char *name) {
    case_error error;
    size_t length;
    char *text = case_file_load(c->triaged_input.text, &length, &error);
    triage_result result = {.how = FILED_TROUBLE};
    // A hang that may be a known one must be reduced all the way, to get the same signature.
    if (count_open_findings(c) > 0)
        t->deadline = seconds_now() + c->plan.seconds - campaign_seconds(c) + seconds_to_drain(c);
    if (text)
        triage_input(t, text, length, sample_symptom(name), &result);
    if (result.how == FILED_UNFIT && result.seen.verdict.outcome == OUTCOME_LIMIT) {
        complain(0, "%s", result.seen.verdict.message);
        _exit(UNCHECKED);
    }
    if (result.how == FILED_TROUBLE || unlink(c->triaged_input.text) != 0)
        _exit(STATUS_TROUBLE);
    _exit(result.how == FILED_NOTHING && sample_only_took_long(name) ? PASSED : STATUS_CLEAN);
}

double seconds_to_drain(const campaign *c) {
    return fmin(120, fmax(3, c->plan.seconds / 10));
}

/*
 * Handles the exit of the triage child. An input that kills triage, or exceeds its limits, is moved
 * out of the inbox, or it would do so again and again.
 */
static void collect(campaign *c, int status) {
    c->triager = 0;
    if (was_stopped(c, status))
        return;
    if (WIFSIGNALED(status) || WEXITSTATUS(status) == UNCHECKED) {
        path kept =
            path_of("%s/untriaged-%s", c->folder.dir.text, strrchr(c->triaged_input.text, '/') + 1);
        c->must_stop |= rename(c->triaged_input.text, kept.text) != 0;
        if (WIFSIGNALED(status))
            report_trouble(c, "triage died with signal %d on %s", WTERMSIG(status), kept.text);
        else
            report_gap(c, "%s could not be checked within the limits", kept.text);
    } else if (WEXITSTATUS(status) == PASSED) {
        c->slow_inputs++;
    } else if (status != 0) {
        report_trouble(c, "cannot triage %s, which is kept", c->triaged_input.text);
        c->must_stop = true;
    }
    if (!load_findings(c, true))
        c->must_stop = c->in_trouble = true;
}

/* Confirming and reducing a hang takes many timeouts, so the first is filed as it is meanwhile. */
static void file_first_hang(campaign *c, const listing *waiting) {
    for (int i = 0; i < waiting->count && !c->shared->knows_hang && !c->must_stop; i++) {
        const char *name = waiting->entries[i]->d_name;
        case_error error;
        size_t length;
        char *text =
            sample_has_hung(name)
                ? case_file_load(path_of("%s/%s", c->folder.inbox.text, name).text, &length, &error)
                : NULL;
        if (!text)
            continue;
        triager t = triager_for(c, NULL);
        if (triage_sighting(&t, text, length) == FILED_TROUBLE || !load_findings(c, true))
            c->must_stop = c->in_trouble = true;
        json_decref(t.origin);
        free(text);
    }
}

bool inbox_has_finished(campaign *c) {
    int status;
    if (c->triager && waitpid(c->triager, &status, WNOHANG) > 0)
        collect(c, status);
    return !c->triager;
}

bool inbox_work(campaign *c, bool urgent_only) {
    inbox_has_finished(c);
    listing list = folder_list(c->folder.inbox.text);
    c->shared->waiting = list.count;
    file_first_hang(c, &list);
    const char *name = list.count > 0 ? list.entries[0]->d_name : NULL;
    if (name && !c->triager && !c->must_stop && (!urgent_only || sample_is_urgent(name))) {
        c->triaged_input = path_of("%s/%s", c->folder.inbox.text, name);
        triager t;
        pid_t child = fork_triager(c, &t);
        if (child == 0)
            triage_sample(c, &t, name);
        c->triager = child > 0 ? child : 0;
        c->must_stop = child < 0;
    }
    listing_free(&list);
    return c->triager;
}

void inbox_abandon(campaign *c) {
    if (c->triager) {
        kill(c->triager, SIGKILL);
        waitpid(c->triager, NULL, 0);
    }
    c->triager = 0;
}

int inbox_count(const campaign *c) {
    return count_samples(c->folder.inbox.text);
}

bool inbox_is_empty(const campaign *c) {
    listing list = folder_list(c->folder.inbox.text);
    bool is_empty = list.count == 0;
    listing_free(&list);
    return is_empty;
}
