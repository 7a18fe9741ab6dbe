#include "fuzz/campaign/inbox.h"

#include "fuzz/campaign/messages.h"
#include "fuzz/campaign/spawn.h"
#include "fuzz/campaign/triage_child.h"
#include "fuzz/shared/sampler.h"
#include "oracle/case/file.h"
#include "oracle/case/find.h"
#include "triage/culprit.h"
#include "triage/harm.h"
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
    SEED_POLL_MICROSECONDS = 5000,
};

/* The share of a campaign on an adapter that may go to triaging inputs which are not urgent. */
#define LESSER_TRIAGE_SHARE 0.15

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

/* A variant counts as a finding here, since it took as long to triage. */
static void count_conditions(campaign *c) {
    uint32_t counts[CONDITIONS] = {0};
    const char *name;
    json_t *record;
    json_object_foreach(c->findings, name, record) {
        json_t *members = finding_members(name, record);
        const char *member_name;
        json_t *member;
        json_object_foreach(members, member_name, member) {
            if (is_fixed(member) ||
                !signature_blames(text_at(member, "signature"), c->plan.order.info->name))
                continue;
            counts[CONDITION_EMPTY] += needs_empty(member);
            counts[CONDITION_SPECIAL] += !needs_empty(member) && needs_special_values(member);
        }
        json_decref(members);
    }
    memcpy(c->shared->triggers.findings, counts, sizeof counts);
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
    if (c->plan.order.info->is_foreign)
        count_conditions(c);
    c->shared->knows_hang = has_open_hang(findings) || has_open_hang(c->known);
    if (has_news)
        report_write(c->folder.dir.text);
    return true;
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

double seconds_to_drain(const campaign *c) {
    return fmin(120, fmax(3, c->plan.seconds / 10));
}

bool has_triaged_enough(const campaign *c) {
    return c->plan.order.info->supports.is_remote && count_open_findings(c) > 0 &&
           c->lesser_triage_seconds > LESSER_TRIAGE_SHARE * campaign_seconds(c);
}

/*
 * An input that kills triage, or exceeds its limits, is moved out of the inbox, or it would do so
 * again and again.
 */
static void collect(campaign *c, triage_end end, int status) {
    if (end == TRIAGE_KILLED && was_stopped(c, status))
        return;
    c->triaged += end <= TRIAGE_GONE;
    c->slow_inputs += end == TRIAGE_SLOW;
    c->gone_inputs += end == TRIAGE_GONE;
    if (end == TRIAGE_KILLED || end == TRIAGE_UNCHECKED) {
        path kept =
            path_of("%s/untriaged-%s", c->folder.dir.text, strrchr(c->triaged_input.text, '/') + 1);
        c->must_stop |= rename(c->triaged_input.text, kept.text) != 0;
        if (end == TRIAGE_KILLED)
            report_trouble(c, "triage died with signal %d on %s", WTERMSIG(status), kept.text);
        else
            report_gap(c, "%s could not be checked within the limits", kept.text);
    } else if (end == TRIAGE_TROUBLE) {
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
    double since = c->triager.busy_since;
    if (since == 0)
        return true;
    int status = 0;
    triage_end end = triage_child_poll(c, &status);
    if (end == TRIAGE_PENDING)
        return false;
    if (!sample_is_urgent(strrchr(c->triaged_input.text, '/') + 1))
        c->lesser_triage_seconds += seconds_now() - since;
    collect(c, end, status);
    return true;
}

bool inbox_work(campaign *c, bool urgent_only) {
    bool is_free = inbox_has_finished(c);
    listing list = folder_list(c->folder.inbox.text);
    c->shared->waiting = list.count;
    file_first_hang(c, &list);
    const char *name = list.count > 0 ? list.entries[0]->d_name : NULL;
    if (name && is_free && !c->must_stop && (!urgent_only || sample_is_urgent(name))) {
        c->triaged_input = path_of("%s/%s", c->folder.inbox.text, name);
        // A hang that may be a known one must be reduced all the way, to get the same signature.
        double end = seconds_now() + c->plan.seconds - campaign_seconds(c) + seconds_to_drain(c);
        c->must_stop = !triage_child_begin(c, count_open_findings(c) > 0 ? end : 0);
    }
    listing_free(&list);
    return c->triager.busy_since > 0;
}

void inbox_abandon(campaign *c) {
    triage_child_kill(c);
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
