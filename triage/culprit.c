#include "triage/culprit.h"

#include "oracle/check/record.h"
#include "oracle/support/printable.h"
#include "triage/blamed.h"
#include "triage/reduce/reduce.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BISECT_SECONDS = 60,
    COMPILER_BISECT_SECONDS = 240,
    /* A flaky failure is gone only after runs in which it should have shown this many times. */
    MISSED_FAILURES = 10,
    CONFIRMING_RUNS = 3,
    MOST_OTHER_CURES = 3,
};

typedef struct bisection {
    witness *w;
    const char *text;
    const switch_table *table;
    int runs_to_pass, runs;
    bool is_cut_short;
    switch_set cure;    /* The finest switches so far without which the case passes. */
    switch_set stages;  /* The coarser ones that led to them. */
    switch_set cleared; /* The outermost switches without which it fails all the same. */
    switch_set others;  /* The other passes that are each a cure. */
} bisection;

/* Some of the parts of one stage, in the adapter's order. */
typedef struct span {
    const int *places;
    int count;
} span;

static switch_set with(switch_set set, span more) {
    for (int i = 0; i < more.count; i++)
        set.has[more.places[i]] = true;
    return set;
}

static int count_of(const switch_set *set) {
    int count = 0;
    for (int i = 0; i < MOST_SWITCHES; i++)
        count += set->has[i];
    return count;
}

static retrial run_without(bisection *b, switch_set off, int runs) {
    b->w->order.switched_off = off;
    retrial result = RETRIAL_PASSES;
    for (int run = 0; run < runs && result == RETRIAL_PASSES; run++) {
        if (reduce_was_interrupted() || (b->w->deadline > 0 && seconds_now() >= b->w->deadline)) {
            b->is_cut_short = true;
            return RETRIAL_UNCLEAR;
        }
        result = witness_retry(b->w, b->text);
        b->runs++;
    }
    return result;
}

static bool passes_without(bisection *b, switch_set off) {
    return run_without(b, off, b->runs_to_pass) == RETRIAL_PASSES;
}

static span first_half(span whole) {
    return (span){whole.places, whole.count / 2};
}

static span second_half(span whole) {
    return (span){whole.places + whole.count / 2, whole.count - whole.count / 2};
}

// NOLINTBEGIN(misc-no-recursion): MOST_SWITCHES bounds the depth.

/* The case passes without `kept` and `suspects`. Returns `kept` and as few of the suspects as it
 * takes, by delta debugging: two passes may each cause the failure. */
static switch_set minimise(bisection *b, switch_set kept, span suspects) {
    if (suspects.count == 1)
        return with(kept, suspects);
    span first = first_half(suspects);
    span second = second_half(suspects);
    if (passes_without(b, with(kept, first)))
        return minimise(b, kept, first);
    if (passes_without(b, with(kept, second)))
        return minimise(b, kept, second);
    switch_set needed = minimise(b, with(kept, second), first);
    for (int i = 0; i < second.count; i++)
        needed.has[second.places[i]] = false;
    return minimise(b, needed, second);
}

/* Returns what became of the case without all the suspects, or that it passes without `*cure`. */
static retrial seek_cure(bisection *b, span suspects, switch_set *cure) {
    const switch_set none = {0};
    retrial result = run_without(b, with(none, suspects), b->runs_to_pass);
    if (result == RETRIAL_PASSES)
        *cure = minimise(b, none, suspects);
    if (result != RETRIAL_UNCLEAR || suspects.count == 1)
        return result;
    // The runtime cannot do without one of them, which must not hide the others.
    bool is_cured = seek_cure(b, first_half(suspects), cure) == RETRIAL_PASSES ||
                    seek_cure(b, second_half(suspects), cure) == RETRIAL_PASSES;
    return is_cured ? RETRIAL_PASSES : RETRIAL_UNCLEAR;
}

/* Returns whether some parts of the stage `whole`, or of theirs, are a cure. */
static bool search(bisection *b, int whole) {
    int places[MOST_SWITCHES];
    span parts = {places, 0};
    for (int i = 0; i < b->table->count; i++)
        if (b->table->items[i].stage == whole)
            places[parts.count++] = i;
    switch_set cure;
    retrial result = parts.count > 0 ? seek_cure(b, parts, &cure) : RETRIAL_FAILS_ALIKE;
    if (result == RETRIAL_PASSES) {
        b->cure = cure;
        for (int i = 0; i < parts.count && count_of(&cure) == 1; i++)
            if (cure.has[places[i]])
                b->stages.has[places[i]] = search(b, places[i]);
        return true;
    }
    if (whole == NO_SWITCH && result == RETRIAL_FAILS_ALIKE)
        b->cleared = with(b->cleared, parts);
    // An outermost stage need not take its parts with it: without jax.jit, XLA compiles each op.
    for (int i = 0; i < parts.count && (whole == NO_SWITCH || result == RETRIAL_UNCLEAR); i++)
        if (search(b, places[i]))
            return true;
    return false;
}

// NOLINTEND(misc-no-recursion)

static bool has_name_in(const switch_table *table, const switch_set *set, const char *name) {
    for (int i = 0; i < table->count; i++)
        if (set->has[i] && strcmp(table->items[i].name, name) == 0)
            return true;
    return false;
}

/* One pass may prepare what another gets wrong, and any pass may hide a fault of memory. */
static void seek_other_cures(bisection *b) {
    const switch_table *table = b->table;
    for (int found = 0; found < MOST_OTHER_CURES; found++) {
        int places[MOST_SWITCHES];
        span rest = {places, 0};
        for (int i = 0; i < table->count; i++) {
            const char *name = table->items[i].name;
            bool has_parts = i + 1 < table->count && table->items[i + 1].stage == i;
            if (!has_parts && !has_name_in(table, &b->cure, name) &&
                !has_name_in(table, &b->others, name))
                places[rest.count++] = i;
        }
        switch_set cure;
        if (rest.count == 0 || seek_cure(b, rest, &cure) != RETRIAL_PASSES || count_of(&cure) > 1 ||
            run_without(b, cure, CONFIRMING_RUNS) != RETRIAL_PASSES)
            return;
        for (int i = 0; i < table->count; i++)
            b->others.has[i] |= cure.has[i];
    }
}

/* A failure that hangs on the state of its process may have gone by itself, or been away by luck.
 */
static bool is_confirmed(bisection *b) {
    b->w->deadline = 0;
    int runs = b->runs_to_pass + CONFIRMING_RUNS;
    return run_without(b, b->cure, CONFIRMING_RUNS) == RETRIAL_PASSES &&
           run_without(b, (switch_set){0}, runs) == RETRIAL_FAILS_ALIKE;
}

static json_t *printable_string(const char *text) {
    char *shown = printable(text);
    json_t *string = json_string(shown);
    free(shown);
    return string;
}

static json_t *names_of(const switch_table *table, const switch_set *set) {
    json_t *names = json_array();
    for (int i = 0; i < table->count; i++)
        if (set->has[i])
            json_array_append_new(names, printable_string(table->items[i].name));
    return names;
}

static void record_cure(const bisection *b, json_t *record, json_t *found) {
    path name = {""};
    json_t *hows = json_array();
    for (int i = 0; i < b->table->count; i++) {
        const runtime_switch *each = &b->table->items[i];
        if (!b->cure.has[i])
            continue;
        name = path_of("%s%s%s", name.text, name.text[0] ? " and " : "", each->name);
        if (each->how[0])
            json_array_append_new(hows, printable_string(each->how));
    }
    set_printable(record, "culprit", name.text);
    json_object_set_new(found, "how", hows);
    json_object_set_new(found, "within", names_of(b->table, &b->stages));
    json_object_set_new(found, "other_cures", names_of(b->table, &b->others));
}

static void bisect(bisection *b, json_t *record) {
    witness *w = b->w;
    const support *supports = &w->order.info->supports;
    w->deadline = seconds_now() + (supports->is_slow ? COMPILER_BISECT_SECONDS : BISECT_SECONDS);
    w->order.keeps_worker = supports->is_remote; // That also saves the compiles that locate a node.
    bool has_cure = search(b, NO_SWITCH);
    if (has_cure && !supports->is_slow)
        seek_other_cures(b);
    b->is_cut_short |= seconds_now() >= w->deadline;
    json_t *found = object_at(record, "switches");
    if (has_cure && is_confirmed(b))
        record_cure(b, record, found);
    json_object_set_new(found, "fails_without", names_of(b->table, &b->cleared));
    json_object_set_new(found, "runs", json_integer(b->runs));
    json_object_set_new(found, "finished", json_boolean(!b->is_cut_short));
}

void culprit_describe(const witness *w, const char *reduced, json_t *record) {
    const json_t *reproduced = json_object_get(record, "reproduced");
    double rate = number_at(reproduced, "failures") / fmax(number_at(reproduced, "runs"), 1);
    blamed_backend *blamed = rate > 0 ? blamed_by(w) : NULL;
    if (blamed && blamed->info.switches.count > 0)
        bisect(&(bisection){&blamed->alone, reduced, &blamed->info.switches,
                            rate < 1 ? (int)ceil(MISSED_FAILURES / rate) : 1},
               record);
    free(blamed);
}

culprit_text culprit_clause(const json_t *record) {
    culprit_text clause = {""};
    const char *culprit = text_at(record, "culprit");
    if (culprit[0])
        snprintf(clause.text, sizeof clause.text, "; passes without %s", culprit);
    return clause;
}
