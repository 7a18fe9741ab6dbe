#include "oracle/check/check.h"

#include "lib/ir/verify.h"
#include "lib/ref/denote.h"
#include "oracle/check/calls.h"
#include "oracle/check/cost.h"
#include "oracle/check/judge.h"
#include "oracle/check/model/model.h"
#include "oracle/check/model/window.h"
#include "oracle/check/pins.h"
#include "oracle/check/refusal.h"
#include "oracle/check/round_trip.h"

#include <math.h>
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
    if (t->spare_memory < 0 && can_go_without_intervals(t))
        needed = fmin(needed, memory_for_a_walk(&t->built, WINDOW_NODES));
    if (options->progress)
        options->progress->extra_seconds = extra_seconds_for(&t->built);
    return expects_no_refusal(c, false, v) &&
           fits_in_memory(&t->built, needed, options->max_memory, v);
}

static void compare_runs(trial *t, const check_options *options, verdict *v) {
    int64_t runs = backend_setting(t->backend, t->built.c, SETTING_RUNS);
    for (int64_t run = 0; run < runs; run++) {
        if (!trial_denote(t, run, v) || (run == 0 && !pins_hold(t, v)) || !compare_every_way(t, v))
            return;
        if (run == 0 && options->observe)
            options->observe(t);
    }
    measure_resolution(t, v);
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
    if (admit(&t, c, options, v)) {
        if (t.spare_memory >= 0 && !is_better_without_intervals(&t))
            compare_runs(&t, options, v);
        if (t.refusal.kind == LS_BAD_INDEX)
            judge_bad_index(&t, v);
        else
            escalate(&t, v);
        if (v->outcome == OUTCOME_OK && v->refusal == LS_OK)
            expects_no_refusal(c, true, v);
    }
    bool agrees =
        v->refusal == LS_OK && (v->outcome == OUTCOME_OK || v->outcome == OUTCOME_UNJUDGED);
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
static void check_rival(const test_case *c, const check_options *options, node_table *nodes,
                        verdict *v) {
    check_terms terms = *options->terms;
    terms.liberties = terms.rival_liberties;
    check_options turned = *options;
    turned.backend = options->rival;
    turned.terms = &terms;
    turned.observe = NULL;
    turned.nodes = nodes;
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
    if (!is_first && other.outcome != OUTCOME_OK) {
        *v = other;
        if (nodes)
            memcpy(options->nodes->rows, nodes->rows, (size_t)v->model.nodes * sizeof(node_row));
    }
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
    if (!options->rival || (verdict_status(v) == STATUS_TROUBLE && !verdict_is_harmless(v)))
        return;
    node_table *nodes = options->nodes ? malloc(sizeof *nodes) : NULL;
    if (options->nodes && !nodes)
        verdict_out_of_memory(v);
    else
        check_rival(c, options, nodes, v);
    free(nodes);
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

void save_results(const test_case *c, const check_options *options, const char *file, verdict *v) {
    *v = (verdict){.outcome = OUTCOME_OK};
    const backend *b = options->backend;
    trial t;
    if (admit(&t, c, options, v) && trial_load(&t, 0, v)) {
        backend_request request = {c, 0, t.built.inputs, t.built.input_count,
                                   .patience = options->terms->patience};
        ls_error error;
        if (b->lower(b, c, t.built.graph, &t.program, &error) != BACKEND_DONE ||
            b->save_results(t.program, &request, file, &error) != BACKEND_DONE)
            verdict_set(v, OUTCOME_UNSUPPORTED, "%s", error.message);
    }
    trial_close(&t);
}
