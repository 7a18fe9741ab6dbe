#include "triage/triage.h"

#include "oracle/case/file.h"
#include "triage/describe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_RECHECK_ROUNDS = 200,
};

/* Counts a hit if the signature is known. Otherwise adds `record`, unless that is NULL. */
static filing file(const triager *t, const signature *cause, json_t *record, const char *reduced,
                   const char *text, size_t length, path *name) {
    int lock = findings_lock(t->dir);
    json_t *findings = lock >= 0 ? findings_load(t->dir) : NULL;
    const char *known = findings_match(findings, cause->text);
    filing how = findings ? FILED_NOTHING : FILED_TROUBLE;
    *name = path_of("%s", known ? known : cause->name);
    if (known) {
        json_t *old = json_object_get(findings, known);
        json_object_set_new(old, "hits", json_integer((json_int_t)number_at(old, "hits") + 1));
        set_now(old, "last_seen");
        how = finding_update(t->dir, known, old) ? FILED_AGAIN : FILED_TROUBLE;
    } else if (findings && record) {
        json_object_update(record, t->origin);
        how = finding_add(t->dir, name, record, reduced, text, length) ? FILED_NEW : FILED_TROUBLE;
    }
    if (how == FILED_TROUBLE && !known)
        complain(0, "this finding could not be saved: %s\n%s", cause->title, reduced);
    json_decref(findings);
    json_decref(record);
    close(lock);
    return how;
}

static void add_reproducer(const witness *w, const char *reduced, const char *folder) {
    work_order order = w->order;
    order.command = COMMAND_REPRODUCE;
    order.text = reduced;
    order.text_length = strlen(reduced);
    order.failure = &w->seen.verdict;
    order.folder = folder;
    verdict v;
    worker_run(&w->judges->workers[SANITIZER_NONE], &order, NULL, &v);
    if (v.outcome != OUTCOME_OK)
        complain(0, "%s has no stand-alone reproducer: %s", folder, v.message);
}

/* The slow steps, confirming a hang and measuring a rate, are for a new signature only. */
static filing file_failure(const triager *t, witness *w, const char *text, size_t length,
                           path *name) {
    char *reduced =
        witness_reduce(w, text, length, REDUCE_SECONDS * (w->order.card->supports.is_slow ? 4 : 1));
    signature cause = signature_of(w, reduced);
    filing how = file(t, &cause, NULL, reduced, text, length, name);
    if (how == FILED_NOTHING && witness_confirm(w, reduced)) {
        cause = signature_of(w, reduced);
        how = file(t, &cause, describe_finding(w, &cause, reduced), reduced, text, length, name);
        if (how == FILED_NEW && w->order.card->supports.is_remote)
            add_reproducer(w, reduced, finding_path(t->dir, name->text, "").text);
    }
    free(reduced);
    return how;
}

void triage_input(const triager *t, const char *text, size_t length, const char *rumour,
                  triage_result *result) {
    bool was_slow = rumour && strstr(rumour, outcome_table[OUTCOME_HANG].name);
    witness w = {t->judges, t->order, .is_generated = rumour, .suspects_hang = was_slow};
    if (witness_find(&w, text, length, was_slow ? 2 : FIND_ROUNDS)) {
        result->how = file_failure(t, &w, text, length, &result->name);
    } else if (w.seen.verdict.outcome == OUTCOME_NO_WORKER) {
        complain(0, "%s", w.seen.verdict.message);
        result->how = FILED_TROUBLE;
    } else if (rumour && !was_slow) {
        signature cause = signature_of_rumour(t->order.card->name, rumour);
        char *copy = required(strndup(text, length));
        result->how = file(t, &cause, describe_rumour(&w, &cause, FIND_ROUNDS), copy, text, length,
                           &result->name);
        free(copy);
    } else {
        result->how = verdict_passes(&w.seen.verdict) ? FILED_NOTHING : FILED_UNFIT;
    }
    result->seen = w.seen;
}

/* A flaky finding counts as fixed only after runs in which it would all but surely have failed. */
static int rounds_to_clear(const json_t *record) {
    const json_t *reproduced = json_object_get(record, "reproduced");
    double rate = number_at(reproduced, "failures") / fmax(number_at(reproduced, "runs"), 1);
    return rate >= 1 ? 3 : (int)fmin(MOST_RECHECK_ROUNDS, 20 / fmax(rate, 1e-3));
}

/* One backend says nothing of another's bug, except that a planted one is mended by leaving it out.
 */
static bool can_recheck(const work_order *order, const json_t *record) {
    const char *cause = text_at(record, "signature");
    return signature_blames(cause, order->card->name) ||
           (order->terms && order->terms->rival[0] &&
            signature_blames(cause, order->terms->rival_name)) ||
           (!order->card->is_foreign && signature_blames(cause, "faulty"));
}

static bool recheck(const triager *t, const char *name, json_t *record, bool keeps_new) {
    path where = finding_path(t->dir, name, "repro.case");
    case_error error;
    size_t length;
    char *text = case_file_load(where.text, &length, &error);
    if (!text)
        return complain_false(0, "%s: %s", where.text, error.message);
    witness w = {t->judges, t->order, .is_generated = true};
    bool fails = witness_find(&w, text, length, rounds_to_clear(record));
    free(text);
    // An input that only an engine ever saw fail need not be a case at all.
    const verdict *v = &w.seen.verdict;
    bool was_case = text_at(record, "outcome")[0];
    if (!fails && !verdict_passes(v) && (was_case || v->outcome != OUTCOME_SYNTAX))
        return complain_false(0, "%s:%d:%d: %s", where.text, v->at.line, v->at.column, v->message);
    // A template keeps other graphs from the backend, whether it still fails on them or not.
    if (v->outcome == OUTCOME_DECLINED && has_template(t->order.terms))
        return true;

    if (!keeps_new || strcmp(text_at(record, "status"), FINDING_NEW) != 0)
        set_printable(record, "status", fails ? FINDING_FAILING : FINDING_FIXED);
    set_now(record, "last_checked");
    set_printable(record, "last_checked_on", t->order.backend);
    return finding_update(t->dir, name, record);
}

bool triage_recheck(const triager *t, bool keeps_new) {
    int lock = findings_lock(t->dir);
    json_t *findings = lock >= 0 ? findings_load(t->dir) : NULL;
    bool done = findings != NULL;
    const char *name;
    json_t *record;
    json_object_foreach(findings, name, record) {
        done &= !can_recheck(&t->order, record) || recheck(t, name, record, keeps_new);
    }
    json_decref(findings);
    close(lock);
    return done;
}
