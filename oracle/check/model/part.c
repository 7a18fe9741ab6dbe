#include "oracle/check/model/part.h"

#include <math.h>
#include <string.h>

#include "oracle/check/cost.h"
#include "oracle/check/model/estimate.h"
#include "oracle/contract/rules.h"

static bool list_outputs(part *p, ls_list nodes, ls_list results, bool exposes_all) {
    test_case *cut = p->cut;
    ls_list usual = cut->outputs;
    cut->outputs = (ls_list){0};
    p->output_ids = ls_arena_new(&p->arena, nodes.length, sizeof(int64_t));
    size_t next_usual = 0;
    size_t next_result = 0;
    for (size_t id = 0, kept = 0; p->output_ids && id < cut->node_count; id++) {
        if (ls_op_is_source(cut->nodes[id].op))
            continue;
        int64_t old_id = nodes.items[kept++];
        bool is_usual = next_usual < usual.length && usual.items[next_usual] == (int64_t)id;
        bool is_result = next_result < results.length && results.items[next_result] == old_id;
        next_usual += is_usual;
        next_result += is_result;
        p->output_ids[cut->outputs.length] = old_id;
        if (is_result && (exposes_all || is_usual) &&
            !case_list_append(cut, &cut->outputs, (int64_t)id))
            return false;
    }
    return p->output_ids != NULL;
}

bool part_open(part *p, const check_options *options, cutter *from, const unit *units, size_t count,
               bool exposes_all, verdict *v) {
    *p = (part){0};
    ls_list nodes = ids_of_units(units, count, false, &p->arena);
    p->cut = case_cut(from, nodes);
    if (!p->cut ||
        !list_outputs(p, nodes, ids_of_units(units, count, true, &p->arena), exposes_all))
        return verdict_out_of_memory(v);
    p->cut->origin = from->c->origin;
    if (!trial_open(&p->t, p->cut, options, v))
        return false;
    p->t.is_part = true;
    p->t.spare_memory = options->max_memory / 2;
    return true;
}

void part_close(part *p) {
    if (p->made.built)
        call_close(&p->made);
    trial_close(&p->t);
    case_free(p->cut);
    ls_arena_free(&p->arena);
}

bool part_run(part *p, verdict *v) {
    return trial_load(&p->t, 0, v) && trial_call(&p->t, first_call_mode(&p->t, 0), &p->made, v);
}

bool tensors_are_equal(const ls_tensor *a, const ls_tensor *b) {
    return a->count == 0 || memcmp(a->cells, b->cells, (size_t)a->count * sizeof(float)) == 0;
}

ls_tensor *tensor_copy(const ls_tensor *tensor) {
    ls_tensor *copy = ls_tensor_allocate(&tensor->shape, NULL);
    if (copy && copy->count > 0)
        memcpy(copy->cells, tensor->cells, (size_t)copy->count * sizeof(float));
    return copy;
}

const ls_tensor *part_value(const part *p, size_t output) {
    return p->t.values[p->t.built.graph->index_of[p->cut->outputs.items[output]]];
}

/* Whether the part is one node that may round once at most, and it gave the reference's words. */
static bool is_plainly_right(const part *p, const ls_tensor *result) {
    if (p->t.only_op < 0)
        return false;
    ls_op op = p->cut->nodes[p->t.only_op].op;
    bool is_exact = !p->t.liberties || (!ls_op_folds(op) && !ls_ops[op].expand &&
                                        !is_bounded(p->t.liberties->bounds[op]) &&
                                        case_types(p->cut) == LS_ONLY(LS_F32));
    return is_exact && tensors_are_equal(part_value(p, 0), result);
}

static bool outputs_are_allowed(part *p, ls_tensor *const *results, measure *seen, verdict *v) {
    trial *t = &p->t;
    *seen = (measure){.is_estimated = t->is_estimated};
    bool agrees = true;
    for (size_t i = 0; i < p->cut->outputs.length; i++) {
        int64_t id = p->cut->outputs.items[i];
        const allowed *sets = t->liberties ? t->allowed.sets[t->built.graph->index_of[id]] : NULL;
        resolution sharpness = resolution_of(part_value(p, i), sets);
        seen->least_error = fmax(seen->least_error, sharpness.least_error);
        seen->is_blind |= sharpness.blind != BLIND_NOT_AT_ALL;
        seen->share =
            fmax(seen->share, share_of_allowed(part_value(p, i), sets, results[i]->cells));
        agrees = agrees && trial_check_cells(t, first_call_mode(t, 0), id, results[i], v);
    }
    return agrees;
}

bool part_allows(part *p, ls_tensor *const *results, measure *seen, verdict *v) {
    *seen = (measure){0};
    if (!trial_evaluate(&p->t, 0, v))
        return false;
    if (is_plainly_right(p, results[0]))
        return true;
    if (!trial_derive(&p->t, v) || !outputs_are_allowed(p, results, seen, v))
        return false;
    if (p->t.options->escalates == ESCALATE_WHERE_IT_PAYS ||
        (!seen->is_blind && !are_blunt(&p->t, seen->least_error)))
        return true;
    return part_is_within_spread(p, results, seen, v);
}

bool part_is_within_spread(part *p, ls_tensor *const *results, measure *seen, verdict *v) {
    if (!trial_estimate(&p->t, 0, v))
        return false;
    return outputs_are_allowed(p, results, seen, v) ||
           (may_be_unlucky(&p->t, seen->share) && trial_estimate_closely(&p->t, 0, v) &&
            outputs_are_allowed(p, results, seen, v));
}
