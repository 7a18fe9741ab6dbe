#include "triage/triage.h"

#include "oracle/case/file.h"
#include "triage/describe.h"
#include "triage/evidence.h"
#include "triage/explore.h"
#include "triage/upstream/upstream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SYMPTOM_SPOILED "after-other-cases"

/* Counts a hit if the signature is known. Otherwise adds `record`, unless that is NULL: as a
 * variant, if some finding has its cause. */
static filing file(const triager *t, const signature *cause, json_t *record, const char *reduced,
                   const char *text, size_t length, path *name) {
    int lock = findings_lock(t->dir);
    json_t *findings = lock >= 0 ? members_load(t->dir) : NULL;
    const char *known = findings_match(findings, cause->text);
    filing how = findings ? FILED_NOTHING : FILED_TROUBLE;
    *name = path_of("%s", known ? known : cause->name);
    if (known) {
        json_t *old = json_object_get(findings, known);
        json_object_set_new(old, "hits", json_integer((json_int_t)number_at(old, "hits") + 1));
        set_now(old, "last_seen");
        json_object_del(old, FINDING_FOUND_BESIDE);
        how = finding_update(t->dir, known, old) ? FILED_AGAIN : FILED_TROUBLE;
    } else if (findings && record) {
        json_object_update(record, t->origin);
        const char *kin = members_match_cause(findings, record);
        if (kin)
            *name = variant_name(kin, cause->name);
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

static filing file_new(const triager *t, const witness *w, const signature *cause, json_t *record,
                       const char *reduced, const char *text, size_t length, path *name) {
    filing how = file(t, cause, record, reduced, text, length, name);
    if (how == FILED_NEW)
        upstream_write(w, reduced, finding_path(t->dir, name->text, "").text);
    return how;
}

/* Files a failure on ordinary data that was found beside that of `origin`, unless it is there
 * already. It has no hit, since no input reduced to it. */
static filing file_ordinary(const triager *t, ordinary_failure *found, const signature *origin,
                            const char *text, size_t length, triage_result *result) {
    witness *w = &found->seen_by;
    // The run renews the worker's log, which the finding's report quotes.
    if (!witness_find(w, found->reduced, strlen(found->reduced), 1))
        return FILED_NOTHING;
    signature cause = signature_of(w, found->reduced);
    json_t *findings = findings_load(t->dir);
    bool is_there = findings_match(findings, cause.text) != NULL;
    json_decref(findings);
    if (is_there || !is_on_ordinary_data(&cause))
        return FILED_NOTHING;
    json_t *record = describe_finding(w, &cause, found->reduced);
    explore(w, found->reduced, &cause, json_object_get(record, EVIDENCE), NULL);
    json_object_set_new(record, "hits", json_integer(0));
    set_printable(record, FINDING_FOUND_BESIDE, origin->text);
    path name;
    filing how = file_new(t, w, &cause, record, found->reduced, text, length, &name);
    if (how == FILED_NEW)
        result->ordinary_name = name;
    return how;
}

/* A form on ordinary data is filed first, so that the finding is named after it. */
static filing file_explored(const triager *t, witness *w, const char *reduced, const char *text,
                            size_t length, triage_result *result) {
    signature cause = signature_of(w, reduced);
    json_t *record = describe_finding(w, &cause, reduced);
    ordinary_failure found = {0};
    explore(w, reduced, &cause, json_object_get(record, EVIDENCE), w->is_lessened ? NULL : &found);
    filing beside =
        found.reduced ? file_ordinary(t, &found, &cause, text, length, result) : FILED_NOTHING;
    free(found.reduced);
    filing how = file_new(t, w, &cause, record, reduced, text, length, &result->name);
    return beside == FILED_TROUBLE ? beside : how;
}

/* The slow steps, such as confirming a hang and measuring a rate, are for a new signature only.
 * Files nothing if the case is merely slow. */
static filing file_reduced(const triager *t, witness *w, const char *reduced, const char *text,
                           size_t length, triage_result *result) {
    signature cause = signature_of(w, reduced);
    filing how = file(t, &cause, NULL, reduced, text, length, &result->name);
    if (how == FILED_NOTHING && witness_confirm(w, reduced))
        how = file_explored(t, w, reduced, text, length, result);
    if ((how == FILED_NEW || how == FILED_AGAIN) && w->seen.verdict.outcome == OUTCOME_HANG)
        was_sighted(t, text, length, true);
    return how;
}

/* On plainer data, an overflow at 88.5 may have become a flushed result at -100, which is another
 * bug. So the input is reduced once more, and this time keeps its kind. */
static filing file_unlessened(const triager *t, const witness *first, const signature *lesser,
                              const char *text, size_t length, triage_result *result) {
    ordinary_failure found = {.seen_by = *first};
    found.seen_by.keeps_kind = true;
    found.reduced = witness_reduce(&found.seen_by, text, length, seconds_to_reduce(t, first));
    filing how = found.seen_by.is_unfinished
                     ? FILED_NOTHING
                     : file_ordinary(t, &found, lesser, text, length, result);
    free(found.reduced);
    return how;
}

static filing file_failure(const triager *t, witness *w, const char *text, size_t length,
                           triage_result *result) {
    const witness first = *w;
    char *reduced = witness_reduce(w, text, length, seconds_to_reduce(t, w));
    filing how = file_reduced(t, w, reduced, text, length, result);
    // A hang can shrink to a case that is merely slow.
    if (how == FILED_NOTHING && !w->was_spoiled && strcmp(reduced, text) != 0) {
        w->is_unfinished = true;
        how = file_reduced(t, w, text, text, length, result);
    } else if (w->is_lessened && !w->was_spoiled && how != FILED_TROUBLE) {
        signature lesser = signature_of(w, reduced);
        if (file_unlessened(t, &first, &lesser, text, length, result) == FILED_TROUBLE)
            how = FILED_TROUBLE;
    }
    free(reduced);
    return how;
}

/* The failure was in a process that other cases had spoiled, and the worker is now a fresh one. If
 * this case spoils it itself, any part of it fails from then on, so it is filed whole. */
static filing file_afresh(const triager *t, witness *w, const char *text, size_t length,
                          triage_result *result) {
    w->was_spoiled = false;
    if (!witness_find(w, text, length, FIND_ROUNDS))
        return FILED_NOTHING;
    witness whole = *w;
    filing how = file_failure(t, w, text, length, result);
    whole.is_unfinished = true;
    return w->was_spoiled ? file_reduced(t, &whole, text, text, length, result) : how;
}

static filing file_symptom(const triager *t, const witness *w, const char *text, size_t length,
                           const char *symptom, int runs, path *name) {
    signature cause = signature_of_symptom(t->order.info->name, symptom);
    json_t *record = describe_symptom(w, &cause, runs);
    if (strcmp(symptom, SYMPTOM_HANG) == 0) {
        set_printable(record, "outcome", outcome_table[OUTCOME_HANG].name);
        set_printable(record, "title", "hang: seen by an engine, and not reproduced so far");
    }
    if (strcmp(symptom, SYMPTOM_SPOILED) == 0)
        set_printable(record, "title", "a case failed, but only in a process that had run others");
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
    result->ordinary_name.text[0] = '\0';
    result->how = fails ? file_failure(t, &w, text, length, result) : FILED_NOTHING;
    if (w.was_spoiled) {
        result->how = file_afresh(t, &w, text, length, result);
        symptom = SYMPTOM_SPOILED;
        was_slow = has_hung = false;
    }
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
