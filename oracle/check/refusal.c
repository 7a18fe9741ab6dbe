#include "oracle/check/refusal.h"

#include "lib/tensor/error.h"

#include <inttypes.h>
#include <stdlib.h>

static bool agrees(const trial *t, route way, const ls_error *wanted, const ls_error *got,
                   verdict *v) {
    bool same_node = way != ROUTE_GRAPH || got->node == wanted->node;
    if (got->kind == wanted->kind && same_node)
        return true;
    if (got->kind == LS_OUT_OF_MEMORY && way == ROUTE_GRAPH)
        return verdict_out_of_memory(v);

    const char *kind = ls_status_name(wanted->kind);
    if (got->kind == LS_OK)
        verdict_set(v, OUTCOME_DIVERGENCE, "it accepts what ref refuses with %s: %s", kind,
                    wanted->message);
    else if (got->kind == wanted->kind)
        verdict_set(v, OUTCOME_DIVERGENCE, "it blames node %" PRId64 " for the %s, not %" PRId64,
                    got->node, kind, wanted->node);
    else
        verdict_set(v, OUTCOME_DIVERGENCE, "it refuses with %s, but ref with %s",
                    ls_status_name(got->kind), kind);
    v->mismatch = MISMATCH_REFUSAL;
    v->by = trial_actor(t, (call_mode){0, way});
    verdict_blame(v, t->built.c, wanted->node);
    return false;
}

static bool graph_agrees(trial *t, const ls_error *wanted, verdict *v) {
    ls_error got = {.kind = LS_OK};
    actor by = trial_actor(t, (call_mode){0, ROUTE_GRAPH});
    progress_enter(t->progress, STAGE_BACKEND, &by);
    t->backend->lower(t->backend, t->built.c, t->built.graph, &t->program, &got);
    progress_enter(t->progress, STAGE_ORACLE, NULL);
    return agrees(t, ROUTE_GRAPH, wanted, &got, v);
}

/* Whether a direct call can make the same mistake as the node. */
static bool has_direct_form(const trial *t, const case_node *node, const ls_error *refusal) {
    if (!t->backend->apply || ls_op_is_source(node->op) || node->op == LS_OP_GRADIENT ||
        node->has_declared || refusal->kind == LS_MISPLACED_INPUT || node->parents.length == 0)
        return false;
    for (size_t i = 0; i < node->parents.length; i++)
        if ((uint64_t)node->parents.items[i] >= (uint64_t)refusal->node)
            return false;
    return true;
}

/* Only shapes matter, so each parent is one cell with strides of 0, however large it is. */
static bool direct_agrees(trial *t, const ls_error *wanted, verdict *v) {
    const case_node *node = &t->built.c->nodes[wanted->node];
    if (!has_direct_form(t, node, wanted))
        return true;
    float cell = 0;
    ls_tensor *earlier = calloc((size_t)wanted->node, sizeof *earlier);
    const ls_tensor **parents = calloc(node->parents.length, sizeof(ls_tensor *));
    bool same = (earlier && parents) || verdict_out_of_memory(v);
    for (size_t i = 0; same && i < node->parents.length; i++) {
        int64_t id = node->parents.items[i];
        earlier[id] = ls_tensor_over(&ls_graph_node(t->built.graph, id)->shape, &cell);
        earlier[id].strided = true;
        parents[i] = &earlier[id];
    }
    if (same) {
        ls_error got = {.kind = LS_OK};
        ls_tensor *result = NULL;
        backend_request request = {t->built.c, 0, parents, node->parents.length, &result, 1};
        actor by = trial_actor(t, (call_mode){0, ROUTE_DIRECT_NEW});
        progress_enter(t->progress, STAGE_BACKEND, &by);
        t->backend->apply(node, &request, &got);
        progress_enter(t->progress, STAGE_ORACLE, NULL);
        ls_tensor_free(result);
        same = agrees(t, ROUTE_DIRECT_NEW, wanted, &got, v);
    }
    free(earlier);
    free(parents);
    return same;
}

static void report_refusal(const test_case *c, const ls_error *refusal, verdict *v) {
    const char *unknown_parent = c->nodes[refusal->node].unknown_parent;
    if (refusal->kind == LS_BAD_PARENT && unknown_parent)
        verdict_set(v, OUTCOME_REFUSED, "`%s` is not an earlier node", unknown_parent);
    else
        verdict_set(v, OUTCOME_REFUSED, "%s", refusal->message);
    v->refusal = refusal->kind;
    verdict_blame(v, c, refusal->node);
}

static void judge_expectations(const test_case *c, const ls_error *refusal, verdict *v) {
    const expectation *failed = NULL;
    bool expected = false;
    for (size_t i = 0; i < c->expectation_count; i++) {
        const expectation *expect = &c->expectations[i];
        expected |= expect->kind == EXPECT_REFUSAL;
        if (!failed && expect->refusal != refusal->kind)
            failed = expect;
    }
    if (!expected) {
        report_refusal(c, refusal, v);
    } else if (failed) {
        verdict_set(v, OUTCOME_FAILED_EXPECT, "expected %s, but it is refused with %s: %s",
                    failed->kind == EXPECT_REFUSAL ? ls_status_name(failed->refusal) : "a value",
                    ls_status_name(refusal->kind), refusal->message);
        verdict_blame(v, c, refusal->node);
        v->at = failed->at;
    } else {
        *v = (verdict){.outcome = OUTCOME_OK, .node_id = refusal->node};
    }
}

void judge_refusal(trial *t, const ls_error *refusal, verdict *v) {
    bool is_foreign = t->backend->supports;
    if (is_foreign || (graph_agrees(t, refusal, v) && direct_agrees(t, refusal, v)))
        judge_expectations(t->built.c, refusal, v);
    if (is_foreign && v->outcome == OUTCOME_OK)
        verdict_leave_out(v, "it is given no ill-formed graph");
    v->refusal = refusal->kind;
}

static bool run_agrees(trial *t, const ls_error *wanted, verdict *v) {
    call made;
    t->refusal.kind = LS_OK;
    bool has_run = trial_call(t, first_call_mode(t, 0), &made, v);
    call_close(&made);
    return (has_run || t->refusal.kind != LS_OK) && agrees(t, ROUTE_GRAPH, wanted, &t->refusal, v);
}

/* Under a contract a backend may arrive at other indices, so only a strict one is run. */
void judge_bad_index(trial *t, verdict *v) {
    ls_error wanted = t->refusal;
    bool is_run = !t->backend->supports && !t->liberties;
    if (!is_run || run_agrees(t, &wanted, v))
        judge_expectations(t->built.c, &wanted, v);
    if (!is_run && v->outcome == OUTCOME_OK)
        verdict_leave_out(v, "it is given no index that is out of range");
    v->refusal = wanted.kind;
}
