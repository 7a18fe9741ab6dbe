#include "triage/triage.h"

#include "oracle/case/file.h"
#include "triage/describe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* Whether triage_sighting has filed this very text. With `withdraws`, that finding is removed. */
static bool was_sighted(const triager *t, const char *text, size_t length, bool withdraws) {
    int lock = findings_lock(t->dir);
    json_t *findings = lock >= 0 ? findings_load(t->dir) : NULL;
    const char *name =
        findings_match(findings, signature_of_symptom(t->order.info->name, SYMPTOM_HANG).text);
    case_error error;
    size_t filed_length = 0;
    char *filed = name ? case_file_load(finding_path(t->dir, name, "original.case").text,
                                        &filed_length, &error)
                       : NULL;
    bool is_same = filed && filed_length == length && memcmp(filed, text, length) == 0;
    if (is_same && withdraws && number_at(json_object_get(findings, name), "hits") <= 1)
        finding_remove(t->dir, name);
    free(filed);
    json_decref(findings);
    close(lock);
    return is_same;
}

static double seconds_to_reduce(const triager *t, const witness *w) {
    bool is_hang = w->seen.verdict.outcome == OUTCOME_HANG;
    double seconds = is_hang ? HANG_REDUCE_SECONDS : REDUCE_SECONDS;
    if (w->order.info->supports.is_slow)
        seconds = 4 * REDUCE_SECONDS;
    return is_hang && t->deadline > 0 ? fmin(seconds, t->deadline - seconds_now()) : seconds;
}

/* The slow steps, confirming a hang and measuring a rate, are for a new signature only. Files
 * nothing if the case is merely slow. */
static filing file_reduced(const triager *t, witness *w, const char *reduced, const char *text,
                           size_t length, path *name) {
    signature cause = signature_of(w, reduced);
    filing how = file(t, &cause, NULL, reduced, text, length, name);
    if (how == FILED_NOTHING && witness_confirm(w, reduced)) {
        cause = signature_of(w, reduced);
        how = file(t, &cause, describe_finding(w, &cause, reduced), reduced, text, length, name);
    }
    if ((how == FILED_NEW || how == FILED_AGAIN) && w->seen.verdict.outcome == OUTCOME_HANG)
        was_sighted(t, text, length, true);
    if (how == FILED_NEW && w->order.info->supports.is_remote)
        witness_write_reproducer(w, reduced, finding_path(t->dir, name->text, "").text);
    return how;
}

static filing file_failure(const triager *t, witness *w, const char *text, size_t length,
                           path *name) {
    char *reduced = witness_reduce(w, text, length, seconds_to_reduce(t, w));
    filing how = file_reduced(t, w, reduced, text, length, name);
    // A hang can shrink to a case that is merely slow.
    if (how == FILED_NOTHING && strcmp(reduced, text) != 0) {
        w->is_unfinished = true;
        how = file_reduced(t, w, text, text, length, name);
    }
    free(reduced);
    return how;
}

static filing file_symptom(const triager *t, const witness *w, const char *text, size_t length,
                           const char *symptom, int runs, path *name) {
    signature cause = signature_of_symptom(t->order.info->name, symptom);
    json_t *record = describe_symptom(w, &cause, runs);
    if (strcmp(symptom, SYMPTOM_HANG) == 0) {
        set_printable(record, "outcome", outcome_table[OUTCOME_HANG].name);
        set_printable(record, "title", "hang: seen by an engine, and not reproduced so far");
    }
    char *copy = required(strndup(text, length));
    filing how = file(t, &cause, record, copy, text, length, name);
    free(copy);
    return how;
}

filing triage_sighting(const triager *t, const char *text, size_t length) {
    path name;
    return file_symptom(t, &(witness){.order = t->order}, text, length, SYMPTOM_HANG, 0, &name);
}

void triage_input(const triager *t, const char *text, size_t length, const char *symptom,
                  triage_result *result) {
    bool was_slow = symptom && strcmp(symptom, SYMPTOM_SLOW) == 0;
    bool has_hung = symptom && strcmp(symptom, SYMPTOM_HANG) == 0;
    int rounds = was_slow || has_hung ? 2 : FIND_ROUNDS;
    witness w = {t->judges, t->order, .is_generated = symptom,
                 .suspects_hang = was_slow || has_hung};
    bool fails = witness_find(&w, text, length, rounds);
    result->how = fails ? file_failure(t, &w, text, length, &result->name) : FILED_NOTHING;
    result->seen = w.seen;
    outcome seen = w.seen.verdict.outcome;
    if (result->how != FILED_NOTHING)
        return;
    if (seen == OUTCOME_NO_WORKER) {
        complain(0, "%s", w.seen.verdict.message);
        result->how = FILED_TROUBLE;
    } else if (has_hung && was_sighted(t, text, length, false)) {
        result->how = FILED_AGAIN;
    } else if (symptom && !was_slow) {
        result->how = file_symptom(t, &w, text, length, symptom, rounds, &result->name);
    } else if (seen == OUTCOME_OK && ops_any(w.seen.verdict.declined_ops)) {
        verdict_set(&result->seen.verdict, OUTCOME_DECLINED, "%s", w.seen.verdict.declined.reason);
        result->how = FILED_UNFIT;
    } else if (!fails && seen != OUTCOME_OK) {
        result->how = FILED_UNFIT;
    }
}
