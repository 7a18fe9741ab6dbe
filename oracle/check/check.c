#include "oracle/check/check.h"

#include "lib/ir/verify.h"
#include "lib/ref/denote.h"
#include "oracle/check/advice.h"
#include "oracle/check/cost.h"
#include "oracle/check/judge.h"
#include "oracle/check/locate.h"
#include "oracle/check/pins.h"
#include "oracle/check/refusal.h"
#include "oracle/check/round_trip.h"

#include <stdlib.h>
#include <string.h>

/* Opens the trial, and returns whether the case can be run. If not, the verdict is final. */
static bool admit(trial *t, const test_case *c, const check_options *options, verdict *v) {
    if (!trial_open(t, c, options, v))
        return false;
    ls_error refusal;
    if (ls_verify_graph(t->built.graph, NULL) != LS_OK) {
        ls_ref_denote(t->built.graph, NULL, &refusal);
        judge_refusal(t, &refusal, v);
        return false;
    }
    double needed = memory_for(&t->built, t->backend, t->liberties);
    t->spare_memory = options->max_memory - needed;
    return expects_no_refusal(c, v) && fits_in_memory(&t->built, needed, options->max_memory, v);
}

/* Records which variants show the divergence, since that says where to look for the bug. */
static void survey_variants(trial *t, call_mode failed, verdict *v) {
    const char *name;
    for (int variant = 0; (name = t->backend->variant_name(variant)); variant++) {
        verdict other = {.outcome = OUTCOME_OK};
        if (variant > failed.variant)
            trial_compare(t, (call_mode){variant, failed.route, failed.stepping, failed.side},
                          &other);
        if (variant == failed.variant || other.outcome == OUTCOME_DIVERGENCE)
            append_name(v->wrong_on, sizeof v->wrong_on, name);
        else if (other.outcome == OUTCOME_OK)
            append_name(v->right_on, sizeof v->right_on, name);
    }
}

/* The calls that are made of a backend for one run. */
typedef struct comparison {
    trial *t;
    verdict *v;
    bool has_judged;
    char why_not[sizeof(ls_error)]; /* Why the last declined call was declined. */
} comparison;

/* A backend may decline one way of being called, and take another. */
static bool compare(comparison *calls, call_mode how) {
    if (trial_compare(calls->t, how, calls->v))
        return calls->has_judged = true;
    if (calls->v->outcome == OUTCOME_DECLINED) {
        snprintf(calls->why_not, sizeof calls->why_not, "%.255s", calls->v->message);
        *calls->v = (verdict){.outcome = OUTCOME_OK};
        return true;
    }
    if (calls->v->outcome == OUTCOME_DIVERGENCE) {
        locate(calls->t, how, calls->v);
        survey_variants(calls->t, how, calls->v);
        advise_range(calls->t, how, calls->v);
    }
    return false;
}

/* Compares the calls of one route. Allocation, stepping and fences do not depend on the instruction
 * set, so they are tried on the first variant only. */
static bool compare_route(comparison *calls, route way) {
    const backend *b = calls->t->backend;
    const test_case *c = calls->t->built.c;
    fence side = first_call_mode(calls->t, 0).side;
    bool agrees = compare(calls, (call_mode){0, way, 0, side});
    if (route_allocates(way))
        return agrees;
    for (int variant = 1; agrees && b->variant_name(variant); variant++)
        agrees = compare(calls, (call_mode){variant, way, 0, side});
    bool is_stepped = backend_setting(b, c, SETTING_LAYOUT) == LAYOUT_STEPPED;
    for (int stepping = 1; agrees && is_stepped && PLACED_EVERY_OTHER + stepping < PLACEMENTS;
         stepping++)
        agrees = compare(calls, (call_mode){0, way, stepping, side});
    if (agrees && b->is_fenced)
        agrees = compare(calls, (call_mode){0, way, 0, FENCE_BEFORE});
    if (agrees && b->is_fenced && backend_setting(b, c, SETTING_OFFSET) > 0)
        agrees = compare(calls, (call_mode){0, way, 0, FENCE_NONE});
    return agrees;
}

static bool compare_every_way(trial *t, verdict *v) {
    comparison calls = {t, v};
    for (route way = ROUTE_GRAPH; way < ROUTE_TOTAL && trial_has_route(t, way); way++)
        if (!compare_route(&calls, way))
            return false;
    return calls.has_judged || verdict_leave_out(v, "%s", calls.why_not);
}

static bool compare_runs(trial *t, const check_options *options, verdict *v) {
    int64_t runs = backend_setting(t->backend, t->built.c, SETTING_RUNS);
    for (int64_t run = 0; run < runs; run++) {
        if (!trial_denote(t, run, v) || (run == 0 && !pins_hold(t, v)) || !compare_every_way(t, v))
            return false;
        if (run == 0 && options->observe)
            options->observe(t);
    }
    measure_resolution(t, v);
    return true;
}

/* A pinned node that is no output gets a pass of its own, so that the backend is held to every pin
 * and yet runs the graph as it was written. */
static void check_inner_pins(const test_case *c, const check_options *options, verdict *v) {
    bool *covered = calloc(c->node_count, sizeof *covered);
    int64_t *inner = calloc(c->expectation_count, sizeof *inner);
    test_case exposed = *c;
    exposed.outputs = (ls_list){0, inner};
    if (covered && inner) {
        for (size_t i = 0; i < c->outputs.length; i++)
            covered[c->outputs.items[i]] = true;
        for (size_t i = 0; i < c->expectation_count; i++) {
            int64_t node = c->expectations[i].node;
            if (!covered[node])
                inner[exposed.outputs.length++] = node;
            covered[node] = true;
        }
    } else {
        verdict_out_of_memory(v);
    }
    if (exposed.outputs.length > 0) {
        trial t;
        verdict inside = {.outcome = OUTCOME_OK};
        if (admit(&t, &exposed, options, &inside) && trial_denote(&t, 0, &inside))
            compare_every_way(&t, &inside);
        if (!verdict_is_harmless(&inside))
            *v = inside;
        trial_close(&t);
    }
    free(covered);
    free(inner);
}

/* Records which ops were judged or declined. A wrong result counts as judged, but an exception, a
 * crash or a hang gave nothing to judge. */
static void note_what_ran(const trial *t, verdict *v) {
    const test_case *c = t->built.c;
    const support *declared = t->backend->supports;
    if (v->outcome == OUTCOME_DIVERGENCE && v->mismatch != MISMATCH_REFUSAL) {
        for (size_t id = 0; id < c->node_count; id++)
            if (has_template(t->options->terms) || strcmp(c->nodes[id].name, v->node) == 0)
                ops_add(&v->judged_ops, c->nodes[id].op);
    }
    if (declared && declared->has_kernels)
        v->judged_ops = ops_in_both(v->judged_ops, t->log.kernels_run);
    // A composite that was expanded counts as judged once some op was.
    if (t->expanded && ops_any(v->judged_ops))
        v->judged_ops = ops_union(v->judged_ops, ops_without(case_ops(t->written), case_ops(c)));
    v->declined_ops = t->log.declined_ops;
    if (t->log.declined.reason[0])
        v->declined = t->log.declined;
    v->longest_call = t->longest_call;
}

static void check_backend(const test_case *c, const check_options *options, verdict *v) {
    *v = (verdict){.outcome = OUTCOME_OK};
    trial t;
    bool agrees = admit(&t, c, options, v) && compare_runs(&t, options, v);
    note_what_ran(&t, v);
    trial_close(&t);
    if (agrees && c->expectation_count > 0)
        check_inner_pins(c, options, v);
}

static bool fail_alike(const verdict *a, const verdict *b) {
    return a->outcome == OUTCOME_DIVERGENCE && b->outcome == OUTCOME_DIVERGENCE &&
           a->mismatch == b->mismatch && strcmp(a->node, b->node) == 0 &&
           a->table.got_hash == b->table.got_hash;
}

/* Ranks a verdict. Of two backends' verdicts, the higher is reported. */
static int severity_of(const verdict *v) {
    return v->outcome == OUTCOME_UNJUDGED ? 1 : 2 * verdict_status(v);
}

/* Checks the --against backend too. A failure that both backends share is not reported. */
static void check_rival(const test_case *c, const check_options *options, verdict *v) {
    check_terms terms = *options->terms;
    terms.liberties = terms.rival_liberties;
    check_options turned = *options;
    turned.backend = options->rival;
    turned.terms = &terms;
    turned.observe = NULL;
    verdict other;
    check_backend(c, &turned, &other);
    if (fail_alike(v, &other)) {
        *v = (verdict){.outcome = OUTCOME_OK, .judged_ops = v->judged_ops};
        return;
    }
    bool is_first = severity_of(v) >= severity_of(&other) && v->outcome != OUTCOME_OK;
    const verdict *innocent = is_first ? &other : v;
    const char *fate =
        innocent->outcome == OUTCOME_DECLINED ? "declines the case" : "is within its contract";
    fate = innocent->outcome == OUTCOME_UNJUDGED ? "cannot be judged on this case" : fate;
    fate = verdict_is_harmless(innocent) ? fate : "fails too, in another way";
    if (!is_first && other.outcome != OUTCOME_OK)
        *v = other;
    if (verdict_status(v) == STATUS_FINDING) {
        v->is_of_rival = !is_first;
        const char *name = (is_first ? options->rival : options->backend)->name;
        if (strcmp(options->rival->name, options->backend->name) == 0)
            name = is_first ? "the one that --against names" : "the one that --backend names";
        snprintf(v->rival_note, sizeof v->rival_note, "%.63s %s", name, fate);
    }
}

void check_case(const test_case *c, const check_options *options, verdict *v) {
    *v = (verdict){.outcome = OUTCOME_OK};
    if (!survives_round_trip(c, v))
        return;
    check_backend(c, options, v);
    if (options->rival && (verdict_status(v) != STATUS_TROUBLE || verdict_is_harmless(v)))
        check_rival(c, options, v);
}

void evaluate_case(const test_case *c, const check_options *options,
                   void (*receive)(const ls_tensor *output), verdict *v) {
    *v = (verdict){.outcome = OUTCOME_OK};
    trial t;
    if (admit(&t, c, options, v) && trial_load(&t, 0, v)) {
        call made;
        bool called = trial_call(&t, first_call_mode(&t, 0), &made, v);
        for (size_t i = 0; called && i < made.request.output_count; i++)
            receive(made.request.outputs[i]);
        call_close(&made);
    }
    trial_close(&t);
}
