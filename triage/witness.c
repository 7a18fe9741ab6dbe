#include "triage/witness.h"

#include "oracle/case/edit.h"
#include "oracle/formats/data_files.h"
#include "triage/reduce/reduce.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHORT_WAIT 0.15
/*
 * A backend in a process of its own may be slow. Its short wait is SHORT_FACTOR times its longest
 * call that ended, and at most SHORT_SHARE of the timeout.
 */
#define SHORT_FACTOR 10
#define SHORT_SHARE 0.1
#define REPEAT_SECONDS 2.0 /* The most time for running one case again and again. */

enum {
    STEADY_RUNS = 5, /* This many runs must all fail, or the failure counts as flaky. */
    FLAKY_RUNS = 20,
    MOST_TRIES = 40,
};

static unsigned seen_by(const witness *w) {
    return 1U << w->seen.judge->sanitizer;
}

static ruling judge(witness *w, unsigned among, const char *text, size_t length, double timeout) {
    work_order order = w->order;
    order.command = COMMAND_CHECK;
    order.text = text;
    order.text_length = length;
    order.timeout = timeout;
    if (w->deadline > 0)
        order.case_timeout = fmin(time_for_a_case(&order), fmax(w->deadline - seconds_now(), 1e-3));
    ruling result;
    panel_judge(w->judges, among, &order, &result);
    if (result.verdict.outcome == OUTCOME_OK)
        w->longest_call = fmax(w->longest_call, result.verdict.longest_call);
    return result;
}

static double short_wait(const witness *w) {
    double wait = w->order.info->supports.is_remote ? SHORT_SHARE * w->order.timeout : 0;
    if (w->longest_call > 0)
        wait = fmin(wait, SHORT_FACTOR * w->longest_call);
    return fmin(fmax(wait, SHORT_WAIT), w->order.timeout);
}

/*
 * If a hang is suspected, tries a short wait first. A case that is merely slow then gets the whole
 * timeout.
 */
static ruling judge_briskly(witness *w, unsigned among, const char *text, size_t length) {
    if (w->suspects_hang) {
        ruling result = judge(w, among, text, length, short_wait(w));
        if (result.verdict.outcome != OUTCOME_LIMIT)
            return result;
    }
    return judge(w, among, text, length, w->order.timeout);
}

static void remember(witness *w, const ruling *result) {
    w->seen = *result;
    // A verdict has only the start of a long message, and a traceback has all of it.
    const char *start = exception_of(&result->verdict);
    const char *logged = start && result->judge ? strstr(result->judge->child.log, start) : NULL;
    const char *whole = logged ? logged : start;
    snprintf(w->exception, sizeof w->exception, "%.*s", whole ? (int)strcspn(whole, "\n") : 0,
             whole ? whole : "");
    if (result->verdict.outcome == OUTCOME_CRASH)
        w->cause = crash_cause_of(result->verdict.message, result->judge->child.log);
}

static bool is_failure(const witness *w, const verdict *v) {
    return verdict_status(v) == STATUS_FINDING ||
           (w->is_generated && v->outcome == OUTCOME_REFUSED);
}

/*
 * The ways in which the result fails like the failure seen, as the bits that reduce_job's `test`
 * returns.
 */
static unsigned kinds_alike(const witness *w, const ruling *result) {
    const verdict *old = &w->seen.verdict;
    const verdict *v = &result->verdict;
    if (v->outcome == OUTCOME_CRASH && verdict_likeness(old, v)) {
        crash_cause cause = crash_cause_of(v->message, result->judge->child.log);
        return strcmp(cause.kind, w->cause.kind) == 0 &&
               strcmp(cause.frames[0], w->cause.frames[0]) == 0;
    }
    return verdict_likeness(old, v);
}

bool witness_find(witness *w, const char *text, size_t length, int rounds) {
    ruling result = {.verdict.outcome = OUTCOME_OK};
    double deadline = seconds_now() + REPEAT_SECONDS;
    for (int round = 0; round < rounds && seconds_now() < deadline; round++) {
        result = judge_briskly(w, PANEL_ALL, text, length);
        if (result.verdict.outcome != OUTCOME_OK && result.verdict.outcome != OUTCOME_UNJUDGED)
            break;
    }
    remember(w, &result);
    w->suspects_hang = result.verdict.outcome == OUTCOME_HANG;
    w->tries = 1;
    return is_failure(w, &result.verdict);
}

int witness_count(witness *w, const char *text, size_t length, int runs) {
    int failures = 0;
    for (int run = 0; run < runs; run++) {
        ruling result = judge_briskly(w, seen_by(w), text, length);
        failures += kinds_alike(w, &result) != 0;
    }
    return failures;
}

retrial witness_retry(witness *w, const char *text) {
    ruling result = judge_briskly(w, seen_by(w), text, strlen(text));
    const verdict *v = &result.verdict;
    if (v->outcome == OUTCOME_OK && !ops_any(v->declined_ops) && v->model.refused_pieces == 0)
        return RETRIAL_PASSES;
    return kinds_alike(w, &result) ? RETRIAL_FAILS_ALIKE : RETRIAL_UNCLEAR;
}

static unsigned test(void *context, const char *text, size_t length) {
    witness *w = context;
    unsigned kinds = 0;
    for (int try = 0; !kinds && try < w->tries; try++) {
        ruling result = judge_briskly(w, seen_by(w), text, length);
        kinds = w->has_proof && result.verdict.is_estimated ? 0 : kinds_alike(w, &result);
        w->has_proof |= kinds && !result.verdict.is_estimated;
    }
    return kinds;
}

/* Whether the text fails alike in a fresh worker. If so, that becomes the failure seen. */
static bool see_again(witness *w, const char *text, size_t length) {
    // A remote backend keeps its worker, since starting a runtime in Python takes seconds.
    if (!w->order.info->supports.is_remote)
        worker_stop(&w->judges->workers[w->seen.judge->sanitizer]);
    for (int try = 0; try < (w->tries > 1 ? 3 * w->tries : STEADY_RUNS); try++) {
        ruling result = judge_briskly(w, seen_by(w), text, length);
        if (kinds_alike(w, &result)) {
            remember(w, &result);
            return true;
        }
    }
    return false;
}

/* The reducer runs the reader and the reference in this process, so they must not be what dies. A
 * leak is reported outside the backend's call too, but does no harm. */
static bool is_reducible(const witness *w) {
    const verdict *v = &w->seen.verdict;
    return v->outcome != OUTCOME_CRASH || v->by.backend[0] || strcmp(w->cause.kind, "leak") == 0;
}

static int tries_needed(witness *w, const char *text, size_t length) {
    double deadline = seconds_now() + REPEAT_SECONDS / 8;
    for (int run = 0; run < STEADY_RUNS && seconds_now() < deadline; run++) {
        if (witness_count(w, text, length, 1) == 1)
            continue;
        int failures = witness_count(w, text, length, FLAKY_RUNS);
        return failures > 0 ? (int)fmin(MOST_TRIES, 4.0 * FLAKY_RUNS / failures) : MOST_TRIES;
    }
    return 1;
}

/* Returns the reduced text, or NULL if it does not fail as the original did. */
static char *try_to_reduce(witness *w, const char *text, size_t length, double deadline) {
    const verdict first = w->seen.verdict;
    outcome how = first.outcome;
    escalation escalates = w->order.escalates;
    // What intervals have found, they will find in the reduced case too.
    if (first.table.kinds && !first.model.was_needed)
        w->order.escalates = ESCALATE_NEVER;
    w->has_proof = false;
    w->order.keeps_worker = w->seen.verdict.table.kinds != 0 || w->order.info->supports.is_remote;
    w->deadline = deadline;
    w->tries = tries_needed(w, text, length);
    w->is_reducible = is_reducible(w);
    case_error error;
    test_case *c =
        w->is_reducible ? case_decode_mapped(text, length, w->order.has_files, &error) : NULL;
    reduce_job job = {test,
                      w,
                      how == OUTCOME_FAILED_EXPECT || how == OUTCOME_REFUSED,
                      w->order.max_memory,
                      deadline,
                      w->order.info->supports.is_remote || first.model.was_needed ? first.node
                                                                                  : NULL,
                      first.model.suspect[0] ? first.model.suspect : first.node,
                      w->order.has_files,
                      w->order.info->is_foreign,
                      w->keeps_kind,
                      &w->is_lessened};
    char *reduced = c ? reduce(c, &job) : NULL;
    case_free(c);
    w->is_unfinished = !reduce_has_time(&job);
    w->order.keeps_worker = false;
    w->order.escalates = escalates;
    w->deadline = 0;
    if (reduced && ((w->is_unfinished && w->is_hurried) || see_again(w, reduced, strlen(reduced))))
        return reduced;
    free(reduced);
    return NULL;
}

/* A sanitizer takes up to a second to name the frames of each crash. So if the plain worker crashes
 * too, most of the way is gone there. Returns NULL unless that ends in the same crash. */
static char *reduce_without_sanitizer(witness *w, const char *text, size_t length,
                                      double deadline) {
    if (w->seen.verdict.outcome != OUTCOME_CRASH || w->seen.judge->sanitizer == SANITIZER_NONE ||
        !is_reducible(w))
        return NULL;
    witness plain = *w;
    ruling result = judge_briskly(&plain, 1U << SANITIZER_NONE, text, length);
    if (result.verdict.outcome != OUTCOME_CRASH)
        return NULL;
    remember(&plain, &result);
    char *reduced = try_to_reduce(&plain, text, length, deadline);
    if (reduced && witness_count(w, reduced, strlen(reduced), 1) == 1)
        return reduced;
    free(reduced);
    return NULL;
}

char *witness_reduce(witness *w, const char *text, size_t length, double seconds) {
    double deadline = seconds_now() + seconds;
    char *smaller = reduce_without_sanitizer(w, text, length, deadline - seconds / 2);
    char *reduced = smaller ? try_to_reduce(w, smaller, strlen(smaller), deadline)
                            : try_to_reduce(w, text, length, deadline);
    free(smaller);
    // To save calls, a remote backend's mismatches were not traced to their nodes. But a node may
    // fail in another way than the whole, as when a wrong shape makes a later op refuse.
    if (!reduced && !w->is_unfinished && w->order.info->supports.is_remote &&
        !w->order.always_excuses) {
        w->order.always_excuses = true;
        reduced = try_to_reduce(w, text, length, deadline);
        w->order.always_excuses = false;
    }
    if (reduced)
        return reduced;
    if (!w->is_unfinished || !w->is_hurried)
        see_again(w, text, length);
    return required(strndup(text, length));
}

bool witness_glance(witness *w, const char *text) {
    witness quick = *w;
    quick.order.keeps_worker =
        w->seen.verdict.table.kinds != 0 || w->order.info->supports.is_remote;
    quick.order.always_excuses = true;
    ruling result = judge_briskly(&quick, seen_by(w), text, strlen(text));
    remember(w, &result);
    return is_failure(w, &result.verdict);
}

bool witness_sees_alike(const witness *w, const ruling *result) {
    return kinds_alike(w, result) != 0;
}

test_case *witness_variable_case(const witness *w, const char *reduced) {
    outcome how = w->seen.verdict.outcome;
    case_error error;
    test_case *c = w->is_reducible && (how == OUTCOME_DIVERGENCE || how == OUTCOME_CRASH)
                       ? case_decode_mapped(reduced, strlen(reduced), w->order.has_files, &error)
                       : NULL;
    if (c && case_refusal(c).kind == LS_OK)
        return c;
    case_free(c);
    return NULL;
}

bool witness_confirm(witness *w, const char *text) {
    if (w->seen.verdict.outcome != OUTCOME_HANG) {
        // A crash ends the process, and any other backend gets a fresh one after each failure.
        if (!w->order.info->supports.is_remote || w->seen.verdict.outcome == OUTCOME_CRASH)
            return true;
        worker_stop(&w->judges->workers[w->seen.judge->sanitizer]);
        w->was_spoiled = !see_again(w, text, strlen(text));
        return !w->was_spoiled;
    }
    ruling result = judge(w, seen_by(w), text, strlen(text), w->order.timeout);
    if (is_failure(w, &result.verdict))
        remember(w, &result);
    return is_failure(w, &result.verdict);
}

bool witness_write_reproducer(const witness *w, const char *reduced, const char *folder) {
    work_order order = w->order;
    order.command = COMMAND_REPRODUCE;
    order.text = reduced;
    order.text_length = strlen(reduced);
    order.failure = &w->seen.verdict;
    order.folder = folder;
    verdict v;
    worker_run(&w->judges->workers[SANITIZER_NONE], &order, NULL, &v);
    return v.outcome == OUTCOME_OK ||
           complain_false(0, "%s has no stand-alone reproducer: %s", folder, v.message);
}
