#include "fuzz/campaign/campaign.h"

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/fuzzers.h"
#include "fuzz/campaign/gaps.h"
#include "fuzz/campaign/inbox.h"
#include "fuzz/campaign/journal.h"
#include "fuzz/campaign/messages.h"
#include "fuzz/campaign/spawn.h"
#include "fuzz/campaign/summary.h"
#include "fuzz/campaign/upkeep.h"
#include "fuzz/shared/sampler.h"
#include "oracle/support/cores.h"
#include "triage/report/report.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TICK_MICROSECONDS = 50000,
    /* The time allowed past the end, for a slow fuzzer to check its first case or its last. */
    GRACE_SECONDS = 30,
    MOST_DRAINING_SECONDS = 180,
    SLOW_BACKEND_FACTOR = 6,
    FAILURES_TO_MOVE_ON = 30,
    MOST_LOG_BYTES = 4 << 20,
};

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    interrupted = number;
}

static void wake(int number) {
    (void)number;
}

/*
 * No handler restarts a system call, so a signal ends any wait. A full disk, a file size limit or a
 * closed pipe must show as a failed write.
 */
static void catch_signals(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = wake}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = wake}, NULL);
}

static bool open_shared_state(campaign *c) {
    c->shared_file = memfd_create("lockstep-campaign", 0);
    void *mapped = MAP_FAILED;
    if (c->shared_file >= 0 && ftruncate(c->shared_file, sizeof *c->shared) == 0)
        mapped =
            mmap(NULL, sizeof *c->shared, PROT_READ | PROT_WRITE, MAP_SHARED, c->shared_file, 0);
    if (mapped == MAP_FAILED)
        return complain_false(errno, "cannot make the campaign's shared memory");
    c->shared = mapped;
    snprintf(c->shared->backend, sizeof c->shared->backend, "%s", c->plan.order.backend);
    c->shared->info = *c->plan.order.info;
    c->shared->terms = *c->plan.order.terms;
    c->shared->excluded = c->plan.excluded;
    c->shared->excluded_types = c->plan.excluded_types;
    c->shared->planned_types = planned_types(&c->plan, every_op());
    c->shared->max_memory = c->plan.order.max_memory;
    c->shared->triggers.patience =
        c->plan.order.info->supports.is_slow ? FAILURES_TO_MOVE_ON / 10 : FAILURES_TO_MOVE_ON;
    c->shared->inbox = c->folder.inbox;
    c->shared->terms.patience = c->plan.order.timeout;
    c->shared->timeout = c->plan.order.timeout;
    c->shared->engines_lock = c->folder.engines_lock;
    return true;
}

static bool open_log(campaign *c) {
    path where = path_of("%s/campaign.log", c->folder.dir.text);
    struct stat status;
    if (stat(where.text, &status) == 0 && status.st_size > MOST_LOG_BYTES)
        rename(where.text, path_of("%s.old", where.text).text);
    c->log = fopen(where.text, "ae");
    return c->log || complain_false(errno, "cannot write %s", where.text);
}

/*
 * A campaign's folder may be its own --known. The findings of a resumed round still count as new.
 */
static bool load_known(campaign *c) {
    if (!c->plan.known)
        return true;
    c->known = findings_load_known(c->plan.known);
    path real;
    bool is_own = realpath(c->plan.known, real.text) &&
                  (strcmp(real.text, c->folder.dir.text) == 0 ||
                   strcmp(real.text, path_of("%s/findings", c->folder.dir.text).text) == 0);
    const char *name;
    json_t *record;
    void *next;
    json_object_foreach_safe(c->known, next, name, record) {
        if (is_own && c->is_resumed && strcmp(text_at(record, "status"), FINDING_NEW) == 0)
            json_object_del(c->known, name);
    }
    return c->known != NULL;
}

/* The new round is saved in campaign.json only after the earlier findings have been rechecked. */
static bool prepare(campaign *c) {
    int cores = keep_to_cores(c->plan.jobs);
    if (!folder_open(&c->folder, c->plan.dir) || !open_shared_state(c) || !journal_open(c) ||
        !load_known(c) || !load_findings(c, false) || !folder_clear_work(&c->folder) ||
        !open_log(c) || !corpus_prepare(&c->folder, &c->plan) || !recheck_findings(c) ||
        !fuzzers_plan(c, cores))
        return false;
    forget_symptoms(c->folder.inbox.text);
    catch_signals(); // Once the campaign has said that it runs, a stop must end in a summary.
    say(c, "%s %s for %s on %d core%s, seed %" PRIu64 ", in %s",
        c->is_resumed ? "resuming: fuzzing" : "fuzzing", c->plan.order.backend,
        format_duration(c->plan.seconds - c->earlier_seconds).text, cores, cores == 1 ? "" : "s",
        c->plan.seed, c->plan.dir);
    if (json_is_true(json_object_get(c->record, "engine_died")))
        report_trouble(c, "an engine died earlier in this round; see campaign.log");
    c->started = seconds_now();
    if (!journal_save(c, false) || !check_seeds(c))
        return false;
    c->started = seconds_now();
    c->shared->seconds_left = c->plan.seconds - c->earlier_seconds;
    return true;
}

/* Whether a periodic task is due. The interval starts at `least` seconds and grows to `most`. */
static bool is_due(const campaign *c, double *next, double least, double most) {
    double now = seconds_now() - c->started;
    if (now < *next)
        return false;
    *next = now + fmin(most, fmax(least, now / 10));
    return true;
}

/* Whether any fuzzer has run a case. The first inputs of a parser's target need not be cases. */
static bool has_met_a_case(const campaign *c) {
    fuzzer_counts total = fuzzers_total(c);
    return total.checked + total.failed + total.declined > 0;
}

static double grace_seconds(const campaign *c) {
    return GRACE_SECONDS * (c->plan.order.info->supports.is_remote ? SLOW_BACKEND_FACTOR : 1);
}

/* A short campaign on a busy machine goes on a little, unless it has failed already. */
static bool is_over(const campaign *c) {
    double overtime = campaign_seconds(c) - c->plan.seconds;
    if (overtime < 0)
        return false;
    bool has_looked = fuzzers_have_run(c) && has_met_a_case(c) && !has_untried_parts(c);
    return has_looked || c->in_trouble || (has_met_a_case(c) && count_open_findings(c) > 0) ||
           overtime > grace_seconds(c);
}

/* Time in which the campaign was suspended is no fuzzing time. */
static void leave_out_suspension(campaign *c, double *last_tick) {
    double gap = seconds_now() - *last_tick;
    *last_tick += gap;
    if (gap < SUSPENSION_SECONDS)
        return;
    c->started += gap;
    for (fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        f->moved_at += gap;
}

static void fuzz(campaign *c) {
    double next_save = 1;
    double next_line = 10;
    double next_report = 10;
    double next_status = 0;
    double next_count = 0;
    for (double last_tick = seconds_now(); !interrupted && !c->must_stop && !is_over(c);) {
        c->shared->seconds_left = c->plan.seconds - campaign_seconds(c);
        fuzzers_watch(c);
        bool is_triaging = inbox_work(c, has_triaged_enough(c));
        if (is_due(c, &next_count, 0.5, 0.5))
            watch_processes(c);
        if (is_due(c, &next_save, 1, 10)) {
            tend_files(c);
            if (!journal_save(c, false))
                c->must_stop = c->in_trouble = true;
        }
        if (is_due(c, &next_report, 10, 60))
            report_write(c->folder.dir.text);
        if (is_due(c, &next_line, 10, 600))
            show_progress(c, true);
        else if (is_due(c, &next_status, 0.25, 1))
            show_progress(c, false);
        c->must_stop |= c->shared->stopped_answering.reason[0] != '\0';
        usleep(is_triaging ? TICK_MICROSECONDS / 10 : TICK_MICROSECONDS);
        leave_out_suspension(c, &last_tick);
    }
}

/* Waits for the cases that are still running, since one of them may hang. */
static void finish_last_cases(campaign *c) {
    double most = fmin(c->plan.order.timeout + GRACE_SECONDS, 2.0 * GRACE_SECONDS);
    if (c->plan.order.info->supports.is_slow)
        most = grace_seconds(c);
    c->shared->is_ending = true;
    for (watchdog dog = watchdog_start(); !interrupted && !c->must_stop;) {
        usleep(TICK_MICROSECONDS / 10);
        fuzzers_watch(c);
        inbox_work(c, has_triaged_enough(c));
        const fuzzer *busy = fuzzers_find_busy(c);
        if (!busy || count_open_findings(c) > 0)
            return;
        show_status(c, "waiting for the last cases", false);
        if (watchdog_has_expired(&dog, busy->pid, most)) {
            report_gap(c, "%s had no result for its last case %.0f s after the time was up",
                       title_of_fuzzer(busy).text, most);
            return;
        }
    }
}

/*
 * Triages the inputs that still wait, for a limited time. A hang that is being reduced has the same
 * deadline, and then needs one more timeout.
 */
static void drain_inbox(campaign *c) {
    const work_order *order = &c->plan.order;
    double started = seconds_now();
    double most = fmax(MOST_DRAINING_SECONDS, c->plan.seconds / 10) *
                  (order->info->supports.is_slow ? SLOW_BACKEND_FACTOR : 1);
    for (bool is_busy = true; is_busy && !interrupted; usleep(TICK_MICROSECONDS / 10)) {
        bool is_failing = count_open_findings(c) > 0;
        bool is_overdue = seconds_now() - started > seconds_to_drain(c);
        double allowed = is_failing ? seconds_to_drain(c) : most;
        if (c->triager.busy_since > 0 && sample_has_hung(strrchr(c->triaged_input.text, '/')))
            allowed += fmin(2 * order->timeout + 2, GRACE_SECONDS);
        if (is_failing && is_overdue && inbox_has_finished(c))
            return;
        is_busy = inbox_work(c, is_failing) && seconds_now() - started < allowed;
        show_status(c, "triaging the last inputs", false);
    }
}

static int conclude(campaign *c) {
    bool is_finished = !interrupted && !c->must_stop;
    double stopped = seconds_now();
    if (is_finished)
        finish_last_cases(c);
    fuzzers_stop(c);
    c->started += seconds_now() - stopped;
    c->in_trouble |= !journal_save(c, false);
    double fuzzed = seconds_now();
    if (is_finished)
        drain_inbox(c);
    inbox_abandon(c);
    kill_descendants();
    c->started += seconds_now() - fuzzed; // Triage does not count as fuzzing time.
    is_finished &= !interrupted && !c->must_stop;
    c->in_trouble |= !load_findings(c, true);
    tree_remove(c->folder.work.text);

    journal_update(c);
    sum_up(c);
    report_gaps(c, is_finished);
    bool saved = journal_save(c, is_finished) && report_write(c->folder.dir.text);
    c->in_trouble |= !saved;
    return pronounce(c, saved);
}

int campaign_run(const campaign_plan *plan) {
    campaign c = {.plan = *plan, .gaps = required(json_array()), .interrupted = &interrupted};
    int status = STATUS_TROUBLE;
    signal(SIGXFSZ, SIG_IGN);
    adopt_orphans();
    if (prepare(&c)) {
        fuzz(&c);
        status = conclude(&c);
    }
    kill_descendants();
    if (c.log)
        fclose(c.log);
    json_decref(c.record);
    json_decref(c.gaps);
    json_decref(c.findings);
    json_decref(c.known);
    free(c.fuzzers);
    folder_close(&c.folder);
    return status;
}
