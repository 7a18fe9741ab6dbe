#include "oracle/probe/probe.h"

#include "oracle/case/read.h"
#include "oracle/probe/accumulator.h"
#include "oracle/support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    LONG_ROWS = 8, /* How many long rows sample the errors of each function. */
};

typedef struct prober {
    work_order order;
    check_terms terms;
    worker runner;
    const char *folder;
    probe_result *result;
} prober;

static const char *blamed_op(const char *text, const verdict *v) {
    case_error error;
    test_case *c = case_read(text, strlen(text), &error);
    const char *op = "case";
    for (size_t id = 0; c && id < c->node_count; id++)
        if (strcmp(c->nodes[id].name, v->node) == 0)
            op = ls_ops[c->nodes[id].op].name;
    case_free(c);
    return op;
}

/* A case is named by its content, so that probing again adds no copy and replaces no other. */
static void keep_failure(const prober *p, const char *text, const verdict *v) {
    probe_result *result = p->result;
    const char *op = blamed_op(text, v);
    const char *outcome_name = outcome_table[v->outcome].name;
    mismatch_info kind =
        v->mismatch ? mismatch_table[v->mismatch] : (mismatch_info){outcome_name, outcome_name};
    path name =
        path_of("%s-%s-%016" PRIx64 ".case", op, kind.name, XXH3_64bits(text, strlen(text)));
    path where = path_of("%s/%s", p->folder, name.text);
    bool is_saved = folder_make(p->folder) && file_save(where.text, text, strlen(text), false);
    if (!is_saved && result->unsaved++ == 0)
        complain(errno, "cannot write %s", where.text);
    result->unexcused++;
    path note = path_of("%s: %s", op, kind.phrase);
    if (!json_object_get(result->notes, note.text))
        json_object_set_new(result->notes, note.text, json_string(is_saved ? name.text : ""));
}

/* One excuse may uncover the need for another, in another output or run. */
static bool try_case(prober *p, const char *text) {
    work_order order = p->order;
    order.text = text;
    order.text_length = strlen(text);
    verdict v;
    bool needed_liberty = false;
    for (int round = 0; round < LIBERTY_TOTAL; round++) {
        worker_run(&p->runner, &order, NULL, &v);
        if (contract_is_strict(&v.excuse))
            break;
        needed_liberty = true;
        contract_merge(&p->terms.liberties, &v.excuse);
    }
    p->result->declined += v.outcome == OUTCOME_DECLINED;
    p->result->judged +=
        needed_liberty || v.outcome == OUTCOME_OK || verdict_status(&v) == STATUS_FINDING;
    if (verdict_status(&v) == STATUS_FINDING)
        keep_failure(p, text, &v);
    return v.outcome != OUTCOME_NO_WORKER || complain_false(0, "%s", v.message);
}

static bool is_sampled(const prober *p, ls_op op) {
    bool is_activation = false LS_EACH_ACTIVATION(LS_OR_IS_OP);
    return ls_ops[op].is_approximated && (ls_op_is_elementwise(op) || is_activation) &&
           !ops_have(ops_lacked_by(p->order.info), op);
}

/* Raw words reach every binade, and the scaled ones the stretch where a function does its work. */
static bool try_long_row(prober *p, ls_op op, int number) {
    const char *rest = ls_ops[op].arity > 1 ? " r" : "";
    if (ls_op_takes(op, LS_KEY_APPROXIMATE) && number >= LONG_ROWS / 2)
        rest = " approximate=1";
    return try_case(p, path_of("lockstep 5\nx = input [32768] %s %d\n%sy = %s x%s\n",
                               number % 4 ? "bits" : "uniform", number,
                               ls_ops[op].arity > 1 ? "r = param [32768] uniform 99\n" : "",
                               ls_ops[op].name, rest)
                           .text);
}

static bool try_long_rows(prober *p) {
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
        for (int number = 0; is_sampled(p, op) && number < LONG_ROWS; number++)
            if (!try_long_row(p, op, number))
                return false;
    return true;
}

static bool try_accumulator(prober *p, ls_op op, ls_type type) {
    probe_result *result = p->result;
    size_t judged = result->judged;
    size_t unexcused = result->unexcused;
    bool goes_on = true;
    for (int number = 0; goes_on && number < ACCUMULATOR_CASES; number++) {
        char *text = accumulator_case(op, type, number);
        goes_on = try_case(p, text);
        free(text);
    }
    if (result->judged > judged && result->unexcused == unexcused)
        ops_add(&result->sums_measured[type], op);
    return goes_on;
}

/* An op that the backend lacks would be expanded, and so measure another. */
static bool try_accumulators(prober *p) {
    op_set ops = ops_other_than(ops_lacked_by(p->order.info));
    FOR_OPS_IN (op, ops)
        FOR_EACH_TYPE (type)
            if (has_accumulator(op, type) && !try_accumulator(p, op, type))
                return false;
    return true;
}

static bool try_case_of_series(prober *p, probe_series *series, uint64_t number) {
    char *text = series(&p->order, number);
    bool goes_on = !text || try_case(p, text);
    free(text);
    return goes_on;
}

bool probe_backend(work_order order, probe_series *series, double seconds, const char *folder,
                   probe_result *result) {
    static prober p;
    p = (prober){order, *order.terms, .folder = folder, .result = result};
    p.terms.liberties = (contract){0};
    p.order.terms = &p.terms;
    p.order.keeps_worker = p.order.always_excuses = true;
    *result = (probe_result){.notes = required(json_object())};
    double deadline = seconds_now() + seconds;
    bool goes_on = try_accumulators(&p) && try_long_rows(&p);
    result->declined = 0; // Those cases were not made for this backend.
    // With little time, each part of the series still gets its share.
    for (uint64_t number = 0; goes_on && number < PROBE_CASES && seconds_now() < deadline;
         number++) {
        uint64_t due = (uint64_t)((1 - (deadline - seconds_now()) / seconds) * PROBE_CASES);
        number = due > number ? due : number;
        goes_on = try_case_of_series(&p, series, number);
    }
    worker_stop(&p.runner);
    result->taken = p.terms.liberties;
    return goes_on;
}
