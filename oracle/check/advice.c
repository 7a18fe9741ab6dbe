#include "oracle/check/advice.h"

#include "oracle/case/edit.h"
#include "oracle/check/cost.h"
#include "oracle/contract/excuse.h"

#define MOST_WORK 0x1p19

static bool can_afford_advice(const trial *t) {
    return !t->is_estimated && !t->holds_only_outputs && work_of(&t->built) <= MOST_WORK &&
           memory_for(&t->built, t->backend, true) <= t->spare_memory;
}

void advise_liberties(const trial *t, int64_t node, const float *cells, verdict *v) {
    if (!can_afford_advice(t))
        return;
    const ls_graph *graph = t->built.graph;
    size_t index = graph->index_of[node];
    contract terms = t->liberties ? *t->liberties : (contract){0};
    v->excuse = excuse_for(&terms, graph, t->values, node, cells);
    if (contract_is_strict(&v->excuse))
        return;
    contract_merge(&terms, &v->excuse);
    derivation wider;
    v->advice.now = resolution_of(t->values[index], t->liberties ? t->allowed.sets[index] : NULL);
    if (derive(&wider, &terms, graph, t->values))
        v->advice.excused = resolution_of(t->values[index], wider.sets[index]);
    derivation_free(&wider);
}

/* Copies the current run into a case whose finite inputs are clamped to plus or minus `limit`.
 * Returns NULL if that changes no input. */
static test_case *with_inputs_within(const trial *t, float limit) {
    test_case *c = case_copy(t->built.c);
    bool has_changed = false;
    c->expectation_count = 0;
    for (size_t id = 0; id < c->node_count; id++) {
        const ls_tensor *source = t->built.sources[id];
        if (!source || !ls_is_float(source->shape.type) ||
            (c->nodes[id].op == LS_OP_CONST && has_template(t->options->terms)))
            continue;
        float *cells = case_keep(c, source->cells, (size_t)source->count, sizeof *cells);
        for (int64_t i = 0; i < source->count; i++) {
            if (!isfinite(cells[i]) || fabsf(cells[i]) <= limit)
                continue;
            cells[i] = domain_nearest(c->nodes[id].values, copysignf(limit, cells[i]));
            has_changed = true;
        }
        c->nodes[id].data = (case_data){.words = {(size_t)source->count, cells}};
    }
    if (has_changed)
        return c;
    case_free(c);
    return NULL;
}

void advise_range(const trial *t, call_mode how, verdict *v) {
    static const float limits[] = {1e9F, 1e4F};
    if (!t->options->seeks_excuses || !t->backend->supports || v->table.differing == 0 ||
        gets_original(t->backend, t->built.c) || !can_afford_advice(t))
        return;
    check_options plain = *t->options;
    plain.seeks_excuses = false;
    for (size_t i = 0; i < sizeof limits / sizeof *limits && v->advice.input_limit == 0; i++) {
        test_case *c = with_inputs_within(t, limits[i]);
        if (!c)
            continue;
        trial smaller;
        verdict ignored;
        if (trial_open(&smaller, c, &plain, &ignored) && trial_denote(&smaller, 0, &ignored) &&
            trial_compare(&smaller, how, &ignored))
            v->advice.input_limit = limits[i];
        trial_close(&smaller);
        case_free(c);
    }
}
