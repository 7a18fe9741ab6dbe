#include "triage/recheck.h"

#include "oracle/case/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_RECHECK_ROUNDS = 200,
};

/* A flaky finding counts as fixed only after runs in which it would all but surely have failed. */
static int rounds_to_clear(const json_t *record) {
    const json_t *reproduced = json_object_get(record, "reproduced");
    double rate = number_at(reproduced, "failures") / fmax(number_at(reproduced, "runs"), 1);
    return rate >= 1 ? 3 : (int)fmin(MOST_RECHECK_ROUNDS, 20 / fmax(rate, 1e-3));
}

/*
 * A finding is rechecked only on the backend that it blames. The exception is a planted fault,
 * which any built-in backend rechecks, since leaving the fault out is its fix.
 */
static bool can_recheck(const work_order *order, const json_t *record) {
    const char *cause = text_at(record, "signature");
    return signature_blames(cause, order->info->name) ||
           (order->terms && order->terms->rival[0] &&
            signature_blames(cause, order->terms->rival_name)) ||
           (!order->info->is_foreign && signature_blames(cause, "faulty"));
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
    if (!fails && !verdict_is_harmless(v) && (was_case || v->outcome != OUTCOME_SYNTAX))
        return complain_false(0, "%s:%d:%d: %s", where.text, v->at.line, v->at.column, v->message);
    if (!fails && (v->outcome == OUTCOME_DECLINED || v->outcome == OUTCOME_UNJUDGED ||
                   ops_any(v->declined_ops))) {
        complain(0, "%s keeps its status, since it was %s: %s", name,
                 v->outcome == OUTCOME_UNJUDGED ? "not judged" : "declined",
                 v->outcome == OUTCOME_UNJUDGED ? v->message : v->declined.reason);
        return true;
    }

    if (!keeps_new || strcmp(text_at(record, "status"), FINDING_NEW) != 0)
        set_printable(record, "status", fails ? FINDING_FAILING : FINDING_FIXED);
    set_now(record, "last_checked");
    set_printable(record, "last_checked_on", t->order.backend);
    return finding_update(t->dir, name, record);
}

bool triage_recheck(const triager *t, bool keeps_new) {
    int lock = findings_lock(t->dir);
    json_t *findings = lock >= 0 ? members_load(t->dir) : NULL;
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
