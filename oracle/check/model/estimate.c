#include "oracle/check/model/estimate.h"

#include <stdlib.h>

#include "lib/ref/denote.h"
#include "lib/tensor/error.h"
#include "oracle/contract/spread.h"

static bool narrow(trial *t, size_t index, const ls_tensor *spread) {
    derivation *words = &t->allowed;
    const ls_tensor *value = t->values[index];
    if (t->holds_only_outputs)
        words->sets[index] = ls_arena_new(&words->arena, (size_t)value->count + 1, sizeof(allowed));
    allowed *sets = words->sets[index];
    for (int64_t i = 0; sets && i < value->count; i++)
        sets[i] = within_spread(t->holds_only_outputs ? EVERYTHING : sets[i], value->cells[i],
                                spread->cells[i]);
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

bool trial_estimate(trial *t, int64_t run, verdict *v) {
    const ls_graph *graph = t->built.graph;
    progress *watched = t->is_part ? NULL : t->progress;
    ls_tensor **values = calloc(graph->node_count, sizeof(ls_tensor *));
    ls_tensor **spreads = calloc(graph->node_count, sizeof(ls_tensor *));
    ls_error error;
    ls_out_of_memory(&error);
    progress_report(watched, STEP_OF_SPREAD, 0);
    spread_job job = {&t->built, run, t->liberties, watched ? &watched->done : NULL};
    bool is_done = values && spreads && spread_of_outputs(&job, values, spreads, &error);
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
