#include "oracle/check/model/estimate.h"

#include <stdlib.h>

#include "lib/ref/denote.h"
#include "lib/ref/terms.h"
#include "lib/tensor/error.h"
#include "oracle/contract/rules.h"
#include "oracle/contract/spread.h"

#define SHARP_ENOUGH 1e-4
/* With four pairs of runs, an error twice as far out is a sixteenth as likely to be bad luck. */
#define MOST_UNLUCKY_SHARE 8.0

enum {
    CLOSER_DRAWS = 4,
    LONG_SUM_TERMS = 128, /* On ordinary data, the intervals of a sum are blunt from about here. */
};

static int count_sums(const ls_graph *graph, int64_t least_terms) {
    int sums = 0;
    for (const ls_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        sums += ls_op_folds(node->op) && op_adds(node->op) &&
                ls_ref_term_count(node->op, &node->attrs,
                                  &graph->nodes[node->parents.items[0]].shape) >= least_terms;
    return sums;
}

bool has_several_sums(const ls_graph *graph) {
    return count_sums(graph, 0) > 1;
}

/* A resolution speaks of the typical cell, so the graph is asked too: a few cells may be blunt. */
bool are_blunt(const trial *t, double least_error) {
    return least_error > SHARP_ENOUGH ||
           (least_error > 0 && t->options->escalates != ESCALATE_WHERE_IT_PAYS &&
            (has_several_sums(t->built.graph) || count_sums(t->built.graph, LONG_SUM_TERMS) > 0));
}

static bool narrow(trial *t, size_t index, const ls_tensor *spread) {
    derivation *words = &t->allowed;
    const ls_tensor *value = t->values[index];
    if (t->holds_only_outputs)
        words->sets[index] = ls_arena_new(&words->arena, (size_t)value->count + 1, sizeof(allowed));
    allowed *sets = words->sets[index];
    for (int64_t i = 0; sets && i < value->count; i++)
        sets[i] = within_spread(value->shape.type, t->holds_only_outputs ? EVERYTHING : sets[i],
                                value->cells[i], spread->cells[i]);
    return sets || value->count == 0;
}

static bool narrow_outputs(trial *t, ls_tensor *const *spreads) {
    size_t count = t->built.graph->node_count;
    if (t->holds_only_outputs)
        t->allowed.sets = ls_arena_new(&t->allowed.arena, count, sizeof(allowed *));
    bool is_done = t->allowed.sets != NULL;
    for (size_t index = 0; is_done && index < count; index++)
        is_done = !spreads[index] || narrow(t, index, spreads[index]);
    t->is_estimated = true;
    return is_done;
}

/* Makes each spread the mean of itself and those of the job's further draws. */
static bool average_with_draws(spread_job job, uint64_t draws, ls_tensor *const *spreads,
                               ls_error *error) {
    const ls_graph *graph = job.built->graph;
    bool is_done = true;
    for (job.draw = 1; is_done && job.draw < draws; job.draw++) {
        ls_tensor **values = calloc(graph->node_count, sizeof(ls_tensor *));
        ls_tensor **more = calloc(graph->node_count, sizeof(ls_tensor *));
        is_done = values && more && spread_of_outputs(&job, values, more, error);
        float weight = 1 / (float)(job.draw + 1);
        for (size_t index = 0; is_done && index < graph->node_count; index++)
            for (int64_t i = 0; spreads[index] && i < spreads[index]->count; i++)
                spreads[index]->cells[i] =
                    (1 - weight) * spreads[index]->cells[i] + weight * more[index]->cells[i];
        ls_ref_values_free(graph, values);
        ls_ref_values_free(graph, more);
    }
    return is_done;
}

static bool estimate(trial *t, int64_t run, uint64_t draws, verdict *v) {
    const ls_graph *graph = t->built.graph;
    progress *watched = t->is_part ? NULL : t->progress;
    ls_tensor **values = calloc(graph->node_count, sizeof(ls_tensor *));
    ls_tensor **spreads = calloc(graph->node_count, sizeof(ls_tensor *));
    ls_error error;
    ls_out_of_memory(&error);
    progress_report(watched, STEP_OF_SPREAD, 0);
    spread_job job = {&t->built, run, t->liberties, watched ? &watched->done : NULL};
    bool is_done = values && spreads && spread_of_outputs(&job, values, spreads, &error) &&
                   average_with_draws(job, draws, spreads, &error);
    if (!t->values || t->holds_only_outputs || t->run != run) {
        ls_tensor **old = t->values;
        t->values = values;
        values = old;
        derivation_free(&t->allowed);
        t->holds_only_outputs = true;
    }
    is_done = is_done && (!t->liberties || narrow_outputs(t, spreads));
    ls_ref_values_free(graph, values);
    ls_ref_values_free(graph, spreads);
    if (!is_done)
        return fail_as_sampled(&error, v);
    return !t->holds_only_outputs || trial_load(t, run, v);
}

bool trial_estimate(trial *t, int64_t run, verdict *v) {
    return estimate(t, run, 1, v);
}

bool may_be_unlucky(const trial *t, double share) {
    return t->is_estimated && share > 1 && share < MOST_UNLUCKY_SHARE;
}

bool trial_estimate_closely(trial *t, int64_t run, verdict *v) {
    *v = (verdict){.outcome = OUTCOME_OK};
    t->share = 0;
    if (t->holds_only_outputs)
        return estimate(t, run, CLOSER_DRAWS, v);
    derivation_free(&t->allowed);
    return trial_derive(t, v) && estimate(t, run, CLOSER_DRAWS, v);
}
