#include "oracle/check/model/model.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/ref/denote.h"
#include "oracle/check/calls.h"
#include "oracle/check/cost.h"
#include "oracle/check/judge.h"
#include "oracle/check/model/estimate.h"
#include "oracle/check/model/exception.h"
#include "oracle/check/model/walk.h"
#include "oracle/check/scope.h"
#include "oracle/contract/rules.h"

/* A campaign escalates only on a resolution that is blunter than this. */
#define SHARP_ENOUGH_TO_FUZZ 1e-3
#define QUICK_WORK 0x1p22

enum {
    FEW_OPS = 8,
};

static size_t count_ops(const trial *t) {
    size_t ops = 0;
    for (size_t id = 0; id < t->built.c->node_count; id++)
        ops += !ls_op_is_source(t->built.c->nodes[id].op);
    return ops;
}

static int64_t runs_of(const trial *t) {
    return backend_setting(t->backend, t->built.c, SETTING_RUNS);
}

static bool has_source_as_output(const test_case *c) {
    for (size_t i = 0; i < c->outputs.length; i++)
        if (ls_op_is_source(c->nodes[c->outputs.items[i]].op))
            return true;
    return false;
}

bool can_go_without_intervals(const trial *t) {
    const check_options *options = t->options;
    return options->escalates >= ESCALATE_AS_NEEDED && !has_template(options->terms) &&
           t->built.c->expectation_count == 0 && runs_of(t) == 1 && has_usual_fpmode(t);
}

bool is_better_without_intervals(const trial *t) {
    return can_go_without_intervals(t) && count_ops(t) > FEW_OPS &&
           work_of(&t->built) > (t->liberties ? QUICK_WORK : REAL_SIZE_WORK);
}

static bool leaves_doubt(const trial *t, const verdict *v) {
    bool is_blind = v->outcome == OUTCOME_UNJUDGED;
    if (!t->values || t->options->escalates == ESCALATE_ALWAYS)
        return true;
    if (!t->liberties || t->options->escalates == ESCALATE_NEVER)
        return false;
    if (t->options->escalates == ESCALATE_AS_NEEDED)
        return is_blind || are_blunt(t, v->least_error) || has_several_sums(t->built.graph);
    bool is_slow = t->backend->supports && t->backend->supports->is_slow;
    return !is_slow && (is_blind || v->least_error > SHARP_ENOUGH_TO_FUZZ);
}

static bool speaks_for_outputs(const trial *t, const walk_result *walked) {
    return walked->is_sound && runs_of(t) == 1 && !has_source_as_output(t->built.c);
}

/* Whether the untouched graph gives the very words that its nodes gave one by one. Then it is
 * within the contract, since each of them was. A failure that is not about cells becomes the
 * verdict. */
static bool repeats_walk(trial *t, const walk_result *walked, verdict *v) {
    if (!speaks_for_outputs(t, walked) || !trial_load(t, 0, v))
        return false;
    trial exact = *t;
    exact.values = walked->values;
    exact.allowed = (derivation){0};
    exact.holds_only_outputs = true;
    verdict seen = {.outcome = OUTCOME_OK};
    bool repeats = compare_every_way(&exact, &seen);
    t->program = exact.program;
    t->log = exact.log;
    t->longest_call = exact.longest_call;
    if (!repeats && (!seen.table.kinds || !t->liberties))
        *v = seen;
    return repeats;
}

static void pass_as_walked(const trial *t, const walk_result *walked, verdict *v) {
    bool was_judged = t->values && v->outcome == OUTCOME_OK;
    *v = (verdict){.outcome = OUTCOME_OK,
                   .least_error = fmin(walked->least_error, was_judged ? v->least_error : INFINITY),
                   .judged_ops = walked->judged_ops};
    ls_list outputs = t->built.c->outputs;
    for (size_t i = 0; i < outputs.length; i++)
        v->judged_cells += ls_shape_count(&ls_graph_node(t->built.graph, outputs.items[i])->shape);
}

static bool has_output_that_is_not_finite(const trial *t) {
    ls_list outputs = t->built.c->outputs;
    for (size_t i = 0; i < outputs.length; i++) {
        const ls_tensor *value = t->values[t->built.graph->index_of[outputs.items[i]]];
        for (int64_t cell = 0; cell < value->count; cell++)
            if (!isfinite(ls_number_of(value->shape.type, value->cells[cell])))
                return true;
    }
    return false;
}

/* Only intervals can judge a cell that is not finite, so they are made after all if they fit. */
static bool find_allowed_words(trial *t, int64_t run, verdict *v) {
    if (!trial_estimate(t, run, v))
        return false;
    bool needs_intervals = t->holds_only_outputs && t->liberties && t->spare_memory >= 0 &&
                           has_output_that_is_not_finite(t);
    return !needs_intervals || (trial_denote(t, run, v) && trial_estimate(t, run, v));
}

static bool is_within_spread(trial *t, int64_t run, verdict *v) {
    return compare_every_way(t, v) ||
           (v->table.kinds && may_be_unlucky(t, t->share) && trial_estimate_closely(t, run, v) &&
            compare_every_way(t, v));
}

/* The last run comes first, since the trial may still hold its intervals. */
static void judge_by_spread(trial *t, verdict *v) {
    bool has_intervals = t->values != NULL;
    *v = (verdict){.outcome = OUTCOME_OK};
    for (int64_t run = runs_of(t) - 1; run >= 0; run--) {
        if (has_intervals && run != t->run && !trial_denote(t, run, v))
            return;
        if (!find_allowed_words(t, run, v) || !is_within_spread(t, run, v)) {
            verdict sharpness = {.outcome = OUTCOME_OK};
            if (v->table.kinds)
                measure_resolution(t, &sharpness);
            v->least_error = sharpness.least_error;
            return;
        }
    }
    measure_resolution(t, v);
}

/* A cell that the spread left open is no reason to accuse. But it agrees only if it is close to
 * what the nodes gave one by one. */
static void judge_open_cells(trial *t, const walk_result *walked, verdict *v) {
    ls_list outputs = t->built.c->outputs;
    for (size_t i = 0; i < outputs.length; i++) {
        size_t index = t->built.graph->index_of[outputs.items[i]];
        narrow_open_cells(t->values[index], t->allowed.sets[index], walked->values[index]->cells);
    }
    double share = t->share;
    verdict seen = {.outcome = OUTCOME_OK};
    if (compare_every_way(t, &seen)) {
        *v = (verdict){.outcome = OUTCOME_OK};
        measure_resolution(t, v);
    } else if (!seen.table.kinds) {
        *v = seen;
    } else {
        v->outcome = OUTCOME_UNJUDGED;
        snprintf(
            v->message, sizeof v->message,
            "the spread cannot judge some cells of `%s`, and there the whole graph differs from "
            "its nodes run one by one",
            seen.node);
        verdict_blame(v, t->built.c, seen.node_id);
    }
    t->share = share;
}

static bool is_open_to_doubt(const verdict *v) {
    return v->outcome == OUTCOME_OK || v->outcome == OUTCOME_UNJUDGED;
}

/* A campaign's odd values are what the spread is least sure of, so there it judges only a template,
 * which nothing else can. */
static bool may_use_spread(const trial *t, const verdict *v) {
    if (!t->values)
        return true;
    if (!t->liberties ||
        (t->options->escalates == ESCALATE_WHERE_IT_PAYS && !has_template(t->options->terms)))
        return false;
    return v->outcome == OUTCOME_UNJUDGED || are_blunt(t, v->least_error);
}

static void add_summary(verdict *v, model_summary summary) {
    summary.was_needed |= v->model.was_needed;
    if (v->model.was_needed || !v->table.kinds || !summary.was_needed)
        memcpy(summary.suspect, v->model.suspect, sizeof summary.suspect);
    v->model = summary;
}

static void judge_whole(trial *t, walk_result *walked, verdict *v) {
    bool has_passed = t->values && v->outcome == OUTCOME_OK;
    if (repeats_walk(t, walked, v)) {
        pass_as_walked(t, walked, v);
    } else if (is_open_to_doubt(v) && may_use_spread(t, v)) {
        judge_by_spread(t, v);
        bool has_open_cells = is_open_to_doubt(v) && v->unjudged_cells > 0;
        if (has_open_cells && (!has_passed || has_several_sums(t->built.graph)) &&
            speaks_for_outputs(t, walked))
            judge_open_cells(t, walked, v);
        // For one op the intervals are the contract itself, and the spread only makes them sharper.
        v->is_estimated &= !(has_passed && t->only_op >= 0 && v->outcome == OUTCOME_OK);
    }
    walked->summary.was_needed = v->outcome == OUTCOME_DIVERGENCE;
    if (v->table.kinds && walked->summary.nodes > 1 && walked->has_seen_each_node)
        snprintf(v->together, sizeof v->together, "(the whole case)");
    walked->summary.has_spread = t->is_estimated;
    walked->summary.share = (float)t->share;
}

/* `locate` cuts a case anywhere, and so cannot search among a model's own nodes. */
static void locate_by_walk(trial *t, verdict *v) {
    verdict located = {.outcome = OUTCOME_OK};
    walk_result walked = walk_model(t, &located);
    if (verdict_status(&located) == STATUS_FINDING) {
        *v = located;
        v->model.was_needed = false;
    } else if (walked.summary.nodes > 1 && walked.has_seen_each_node) {
        snprintf(v->together, sizeof v->together, "(the whole case)");
    }
    add_summary(v, walked.summary);
    ls_ref_values_free(t->built.graph, walked.values);
}

static void go_beyond_intervals(trial *t, verdict *v) {
    const check_options *options = t->options;
    bool lists_faults = v->outcome == OUTCOME_DIVERGENCE && v->table.kinds && options->nodes &&
                        v->run == 0 && !v->by.direct;
    if (!has_usual_fpmode(t) || !(lists_faults || (is_open_to_doubt(v) && leaves_doubt(t, v))))
        return;
    if (!t->values && !(trial_load(t, 0, v) && is_in_scope(t, v)))
        return;
    walk_result walked = {0};
    // A gradient that is cut off from the nodes before its ys is another gradient.
    if (!has_template(options->terms) && !case_has_gradient(t->built.c) &&
        (t->only_op < 0 || !t->values || options->escalates == ESCALATE_ALWAYS))
        walked = walk_model(t, v);
    if (is_open_to_doubt(v))
        judge_whole(t, &walked, v);
    add_summary(v, walked.summary);
    ls_ref_values_free(t->built.graph, walked.values);
}

void escalate(trial *t, verdict *v) {
    bool is_original = gets_original(t->backend, t->built.c) && has_usual_fpmode(t);
    if (is_original && v->outcome == OUTCOME_DIVERGENCE && v->table.kinds)
        locate_by_walk(t, v);
    else
        go_beyond_intervals(t, v);
    if (is_original && v->outcome == OUTCOME_DIVERGENCE && !v->table.kinds && !v->by.is_on_piece)
        locate_exception(t, v);
}
