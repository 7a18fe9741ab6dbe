#include "oracle/check/trial.h"

#include "lib/ir/verify.h"
#include "lib/ref/denote.h"
#include "oracle/backends/fpmode.h"
#include "oracle/backends/openmp.h"
#include "oracle/case/expand.h"
#include "oracle/case/expect.h"
#include "oracle/check/cost.h"
#include "oracle/check/judge.h"
#include "oracle/check/scope.h"
#include "oracle/contract/sampled.h"
#include "oracle/support/files.h"

#include <omp.h>
#include <string.h>

#define SMALL_PART_WORK 0x1p12

static int64_t find_only_op(const test_case *c) {
    int64_t found = -1;
    for (size_t id = 0; id < c->node_count; id++) {
        if (ls_op_is_source(c->nodes[id].op))
            continue;
        if (found >= 0 || c->nodes[id].op == LS_OP_GRADIENT) // A gradient is no direct call.
            return -1;
        found = (int64_t)id;
    }
    return found;
}

/* The case's composites that the backend is not to be handed whole. */
static op_set composites_to_expand(const backend *b, const test_case *c) {
    op_set ops = NO_OPS;
    for (size_t id = 0; !b->takes_composites && !gets_original(b, c) && id < c->node_count; id++)
        if (ls_op_is_composite(c->nodes[id].op))
            ops_add(&ops, c->nodes[id].op);
    return b->supports ? ops_without(ops, b->supports->ops) : ops;
}

bool trial_open(trial *t, const test_case *c, const check_options *options, verdict *v) {
    openmp_prepare();
    *t = (trial){options, options->backend, options->progress, .written = c};
    if (options->terms && !contract_is_strict(&options->terms->liberties))
        t->liberties = &options->terms->liberties;
    if (!instance_open(&t->built, c))
        return verdict_out_of_memory(v);
    op_set composites = composites_to_expand(t->backend, c);
    if (ops_any(composites) && ls_verify_graph(t->built.graph, NULL) == LS_OK) {
        t->expanded = case_expand(&t->built, composites, 0, c->node_count);
        instance_close(&t->built);
        if (!instance_open(&t->built, t->expanded))
            return verdict_out_of_memory(v);
    }
    t->only_op = find_only_op(t->built.c);
    t->built.leaves_files = t->backend->supports && t->backend->supports->is_remote &&
                            !(options->terms && has_value_range(options->terms));
    return true;
}

void trial_close(trial *t) {
    if (t->program)
        t->backend->release(t->program);
    ls_ref_values_free(t->built.graph, t->values);
    derivation_free(&t->allowed);
    instance_close(&t->built);
    case_free(t->expanded);
}

actor trial_actor(const trial *t, call_mode how) {
    actor by = {.direct = route_is_direct(how.route),
                .stepping = how.stepping,
                .fence = (int)how.side,
                .is_on_piece = t->is_part};
    strncat(by.backend, t->backend->name, sizeof by.backend - 1);
    strncat(by.variant, t->backend->variant_name(how.variant), sizeof by.variant - 1);
    return by;
}

/* Completes a divergence whose message is set. Returns false. */
static bool accuse(const trial *t, const actor *by, mismatch kind, int64_t node, verdict *v) {
    v->mismatch = kind;
    v->by = *by;
    v->run = t->run;
    verdict_blame(v, t->built.c, node);
    return false;
}

/* Records that the backend declined. Single kernels have already logged their own ops. Returns
 * false. */
static bool note_decline(trial *t, const char *reason, verdict *v) {
    const support *declared = t->backend->supports;
    t->log.declined = decline_for(true, reason);
    if (!declared || !declared->has_kernels)
        t->log.declined_ops = case_ops(t->built.c);
    return verdict_fail(v, OUTCOME_DECLINED, "%s", t->log.declined.reason);
}

static bool refuse_index(trial *t, const ls_error *error, verdict *v) {
    t->refusal = *error;
    verdict_set(v, OUTCOME_REFUSED, "%s", error->message);
    v->refusal = error->kind;
    verdict_blame(v, t->built.c, error->node);
    return false;
}

/* Sets the verdict for a call that failed on a well-formed graph. Returns false. */
static bool accuse_of_error(trial *t, const actor *by, backend_status status, const ls_error *error,
                            int64_t node, verdict *v) {
    if (status == BACKEND_ERROR && error->kind == LS_OUT_OF_MEMORY)
        return verdict_fail(v, OUTCOME_LIMIT, "%s: %s", by->backend, error->message);
    if (status == BACKEND_ERROR && error->kind == LS_PAST_32_BITS && !t->values)
        return verdict_leave_out(v, "%s", error->message);
    if (status == BACKEND_ERROR && error->kind == LS_BAD_INDEX && !t->values)
        return refuse_index(t, error, v);
    if (status == BACKEND_DECLINED)
        return note_decline(t, error->message, v);
    if (status == BACKEND_LEFT_OUT)
        return verdict_leave_out(v, "%s", error->message);
    if (status == BACKEND_FAILED && gets_original(t->backend, t->built.c) && !is_declared(t, v))
        return verdict_leave_out(v, "%s; %s", path_of("%s", v->message).text, error->message);
    if (status == BACKEND_UNUSABLE)
        return verdict_fail(v, OUTCOME_NO_WORKER, "%s", error->message);
    if (status == BACKEND_CRASHED || status == BACKEND_HUNG) {
        verdict_set(v, status == BACKEND_HUNG ? OUTCOME_HANG : OUTCOME_CRASH, "%s", error->message);
        v->by = *by;
        return false;
    }
    mismatch kind = MISMATCH_REFUSAL;
    if (status == BACKEND_DIRTY_PADDING)
        kind = MISMATCH_DIRTY_PADDING;
    else if (status == BACKEND_CHANGED_INPUT)
        kind = MISMATCH_CHANGED_INPUT;
    else if (status == BACKEND_WRONG_SHAPE)
        kind = MISMATCH_WRONG_SHAPE;
    else if (status == BACKEND_UNWRITTEN)
        kind = MISMATCH_UNWRITTEN;
    if (status == BACKEND_ERROR)
        verdict_set(v, OUTCOME_DIVERGENCE, "it refuses a well-formed graph with %s: %s",
                    ls_status_name(error->kind), error->message);
    else
        verdict_set(v, OUTCOME_DIVERGENCE, "%s%s", status == BACKEND_FAILED ? EXCEPTION_PREFIX : "",
                    error->message);
    bool names_node = (uint64_t)error->node < t->built.c->node_count;
    return accuse(t, by, kind, names_node ? error->node : node, v);
}

static bool accuse_of_control(const trial *t, const actor *by, int64_t node, verdict *v) {
    verdict_set(v, OUTCOME_DIVERGENCE, "the floating-point control register is not as it was");
    return accuse(t, by, MISMATCH_CHANGED_CONTROL, node, v);
}

static bool check_shape(const trial *t, const actor *by, int64_t node, const ls_shape *got,
                        verdict *v) {
    const ls_shape *wanted = &ls_graph_node(t->built.graph, node)->shape;
    if (ls_shape_equal(wanted, got) && wanted->type == got->type)
        return true;
    verdict_set(v, OUTCOME_DIVERGENCE, "the shape is %s, but should be %s",
                ls_shape_format_typed(got).text, ls_shape_format_typed(wanted).text);
    return accuse(t, by, MISMATCH_WRONG_SHAPE, node, v);
}

bool trial_load(trial *t, int64_t run, verdict *v) {
    t->run = run;
    return instance_load(&t->built, run) || verdict_out_of_memory(v);
}

bool fail_as_sampled(const ls_error *error, verdict *v) {
    if (error->kind == LS_OUT_OF_MEMORY)
        return verdict_out_of_memory(v);
    if (error->kind == LS_PAST_32_BITS)
        return verdict_leave_out(v, "%s", error->message);
    return verdict_fail(v, error->kind == LS_BAD_INDEX ? OUTCOME_REFUSED : OUTCOME_UNSUPPORTED,
                        "%s", error->message);
}

/* The fast runtime never judges itself, nor the backends that are built on it. */
static bool is_sampled(const trial *t) {
    bool is_independent = t->backend->supports || (t->liberties && t->backend != &fast_backend);
    // Many more parts of a model will follow.
    bool is_of_model = t->is_part && t->options->escalates != ESCALATE_WHERE_IT_PAYS;
    bool is_hurried = is_of_model || t->options->is_one_of_many;
    return is_independent && has_usual_fpmode(t) &&
           work_of(&t->built) > (is_hurried ? SMALL_PART_WORK : REAL_SIZE_WORK);
}

bool trial_evaluate(trial *t, int64_t run, verdict *v) {
    static const actor ref = {.backend = "ref"};
    const test_case *c = t->built.c;
    ls_ref_values_free(t->built.graph, t->values);
    derivation_free(&t->allowed);
    t->values = NULL;
    t->is_estimated = t->holds_only_outputs = t->built.leaves_files = false;
    if (!trial_load(t, run, v))
        return false;
    ls_error error;
    if (is_sampled(t)) {
        t->values = sampled_denote(t->built.graph, t->built.inputs, &error);
        if (!t->values)
            return error.kind == LS_BAD_INDEX ? refuse_index(t, &error, v)
                                              : fail_as_sampled(&error, v);
        return avoids_exclusions(t, v);
    }
    fpmode_scope scope = fpmode_enter((fpmode)c->settings[SETTING_FPMODE], 1);
    t->values = ls_ref_denote(t->built.graph, t->built.inputs, &error);
    if (!fpmode_leave(scope))
        return accuse_of_control(t, &ref, c->outputs.items[0], v);
    if (!t->values)
        return accuse_of_error(t, &ref, BACKEND_ERROR, &error, c->outputs.items[0], v);
    return avoids_exclusions(t, v);
}

bool trial_derive(trial *t, verdict *v) {
    if (!t->liberties)
        return true;
    if (!is_sampled(t))
        return derive(&t->allowed, t->liberties, t->built.graph, t->values) ||
               verdict_out_of_memory(v);
    ls_error error;
    return derive_at_size(&t->allowed, t->liberties, t->built.graph, t->values, t->built.c->outputs,
                          &error) ||
           fail_as_sampled(&error, v);
}

bool trial_has_route(const trial *t, route way) {
    return way == ROUTE_GRAPH || (t->backend->apply && (way == ROUTE_GRAPH_NEW || t->only_op >= 0));
}

static fpmode_scope enter_backend(trial *t, const actor *by, bool parallel) {
    const test_case *c = t->built.c;
    int threads = (int)backend_setting(t->backend, c, SETTING_THREADS);
    if (threads == 0 && t->backend->settings & 1U << SETTING_THREADS)
        threads = omp_get_max_threads();
    fpmode_scope scope = fpmode_enter((fpmode)backend_setting(t->backend, c, SETTING_FPMODE),
                                      parallel ? threads : 1);
    progress_enter(t->progress, STAGE_BACKEND, by);
    return scope;
}

static bool leave_backend(trial *t, fpmode_scope scope) {
    bool kept = fpmode_leave(scope);
    progress_enter(t->progress, STAGE_ORACLE, NULL);
    return kept;
}

static bool lower(trial *t, const actor *by, verdict *v) {
    ls_list outputs = t->built.c->outputs;
    if (!is_in_scope(t, v))
        return false;
    ls_error error;
    fpmode_scope scope = enter_backend(t, by, false);
    backend_status status =
        t->backend->lower(t->backend, t->built.c, t->built.graph, &t->program, &error);
    if (!leave_backend(t, scope))
        return accuse_of_control(t, by, outputs.items[0], v);
    if (status != BACKEND_DONE)
        return accuse_of_error(t, by, status, &error, outputs.items[0], v);
    for (size_t i = 0; t->backend->output_shape && i < outputs.length; i++)
        if (!check_shape(t, by, outputs.items[i], t->backend->output_shape(t->program, i), v))
            return false;
    return true;
}

static bool check_side_effects(const trial *t, const actor *by, const call *made, verdict *v) {
    const case_node *nodes = t->built.c->nodes;
    int64_t changed = call_changed_source(made);
    if (changed >= 0) {
        verdict_set(v, OUTCOME_DIVERGENCE, "the call changed the cells of `%s`",
                    nodes[changed].name);
        return accuse(t, by, MISMATCH_CHANGED_INPUT, made->results.items[0], v);
    }
    int64_t dirty = call_dirty_padding(made);
    if (dirty >= 0) {
        verdict_set(v, OUTCOME_DIVERGENCE, "the padding around `%s` was written",
                    nodes[dirty].name);
        return accuse(t, by, MISMATCH_DIRTY_PADDING, made->results.items[0], v);
    }
    return true;
}

bool trial_call(trial *t, call_mode how, call *made, verdict *v) {
    const test_case *c = t->built.c;
    actor by = trial_actor(t, how);
    ls_list results = by.direct ? (ls_list){1, &t->only_op} : c->outputs;
    if (!call_open(made, t->backend, &t->built, how, results))
        return verdict_out_of_memory(v);
    const check_terms *terms = t->options->terms;
    if (terms)
        made->request.patience =
            terms->patience + (terms->is_patience_growing ? extra_seconds_for(&t->built) : 0);
    made->request.log = &t->log;
    made->request.may_reuse = t->options->may_reuse;
    double started = seconds_now();
    if (!by.direct && !t->program && !lower(t, &by, v))
        return false;

    ls_error error;
    fpmode_scope scope = enter_backend(t, &by, true);
    backend_status status = by.direct
                                ? t->backend->apply(&c->nodes[t->only_op], &made->request, &error)
                                : t->backend->run(t->program, &made->request, &error);
    t->longest_call = fmax(t->longest_call, seconds_now() - started - t->log.starting_seconds);
    if (!leave_backend(t, scope))
        return accuse_of_control(t, &by, results.items[0], v);
    if (status != BACKEND_DONE)
        return accuse_of_error(t, &by, status, &error, results.items[0], v);
    if (by.direct && !check_shape(t, &by, t->only_op, &made->request.outputs[0]->shape, v))
        return false;
    return check_side_effects(t, &by, made, v);
}

bool trial_check_cells(trial *t, call_mode how, int64_t node, const ls_tensor *got, verdict *v) {
    size_t index = t->built.graph->index_of[node];
    const ls_tensor *wanted = t->values[index];
    if (t->is_estimated)
        t->share = fmax(t->share, share_of_allowed(wanted, t->allowed.sets[index], got->cells));
    if (digest_cells(wanted->cells, wanted->count) == digest_cells(got->cells, got->count) ||
        cells_are_allowed(t, node, got->cells, OUTCOME_DIVERGENCE, v))
        return true;
    if (v->outcome != OUTCOME_DIVERGENCE)
        return false;
    if (t->backend->supports)
        v->table.slots[0] = '\0'; // Only Lockstep's own runtime has slots.
    actor by = trial_actor(t, how);
    return accuse(t, &by, v->mismatch, node, v);
}

bool trial_compare(trial *t, call_mode how, verdict *v) {
    call made;
    bool agrees = trial_call(t, how, &made, v);
    for (size_t i = 0; agrees && i < made.results.length; i++)
        agrees = trial_check_cells(t, how, made.results.items[i], made.request.outputs[i], v);
    call_close(&made);
    return agrees;
}
