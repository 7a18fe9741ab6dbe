#include "fuzz/probe/probe.h"

#include "fuzz/board/board.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/targets/target.h"
#include "oracle/case/read.h"

#include <stdlib.h>
#include <string.h>

enum {
    CASES = 6000,
    LONG_ROWS = 8, /* for each function, to sample its errors */
};

typedef struct prober {
    work_order order;
    check_terms terms;
    worker runner;
    probe_result *result;
} prober;

static void note(probe_result *result, const char *text, const verdict *v) {
    case_error error;
    test_case *c = case_read(text, strlen(text), &error);
    const char *op = "a case";
    for (size_t id = 0; c && id < c->node_count; id++)
        if (strcmp(c->nodes[id].name, v->node) == 0)
            op = ls_ops[c->nodes[id].op].name;
    case_free(c);
    char line[sizeof *result->notes];
    snprintf(line, sizeof line, "%s: %s", op,
             v->fault ? fault_table[v->fault].phrase : outcome_table[v->outcome].name);
    result->unexcused++;
    for (size_t i = 0; i < result->note_count; i++)
        if (strcmp(result->notes[i], line) == 0)
            return;
    if (result->note_count < PROBE_NOTES)
        memcpy(result->notes[result->note_count++], line, sizeof line);
}

/* One excuse may uncover the need for another, in another output or run. */
static bool try_case(prober *p, const char *text) {
    work_order order = p->order;
    order.text = text;
    order.text_length = strlen(text);
    verdict v;
    for (int round = 0; round < LIBERTY_TOTAL; round++) {
        worker_run(&p->runner, &order, NULL, &v);
        if (contract_is_strict(&v.excuse))
            break;
        contract_merge(&p->terms.liberties, &v.excuse);
    }
    p->result->declined += v.outcome == OUTCOME_DECLINED;
    p->result->judged += v.outcome == OUTCOME_OK || verdict_status(&v) == STATUS_FINDING;
    if (verdict_status(&v) == STATUS_FINDING)
        note(p->result, text, &v);
    return v.outcome != OUTCOME_NO_WORKER || complain_false(0, "%s", v.message);
}

/* Raw words reach every binade, and the scaled ones the stretch where a function does its work. */
static bool try_long_rows(prober *p) {
    bool goes_on = true;
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++) {
        bool is_function = op == LS_OP_EXP || op == LS_OP_LOG || op == LS_OP_TANH ||
                           op == LS_OP_SIGMOID || op == LS_OP_SQRT;
        for (int i = 0; goes_on && is_function && i < LONG_ROWS; i++)
            goes_on = try_case(p, path_of("lockstep 1\nx = input [32768] %s %d\ny = %s x\n",
                                          i % 4 ? "bits" : "uniform", i, ls_ops[op].name)
                                      .text);
    }
    return goes_on;
}

/* Single ops come first, so that a chain is not needed to explain what one op does. */
static const fuzz_target *target_for(const prober *p, uint64_t number) {
    if (has_template(&p->terms) || number >= CASES * 2 / 3)
        return &graph_target;
    return number % 3 ? &bits_target : &folds_target;
}

static bool try_generated(prober *p, uint64_t number) {
    const backend_card *card = p->order.card;
    uint64_t excluded = has_template(&p->terms) ? 0 : ops_lacked_by(card);
    const fuzz_target *target = target_for(p, number);
    if (!target_suits(target, excluded))
        target = &graph_target;
    profile wanted = profile_within(target->cases, card, &p->terms, excluded);
    wanted.spoiled_percent = 0;
    char text[MOST_INPUT_BYTES + 1];
    size_t length = mutate(&wanted, number, (bytes){0}, (bytes){0}, text, MOST_INPUT_BYTES);
    text[length] = '\0';
    return length == 0 || try_case(p, text);
}

bool probe_backend(work_order order, double seconds, probe_result *result) {
    static prober p;
    p = (prober){order, *order.terms, .result = result};
    p.terms.liberties = (contract){0};
    p.order.terms = &p.terms;
    p.order.keeps_worker = p.order.always_excuses = true;
    *result = (probe_result){0};
    double deadline = seconds_now() + seconds;
    bool goes_on = try_long_rows(&p);
    result->declined = 0; // those were not made for this backend
    // With little time, each part of the series still gets its share.
    for (uint64_t number = 0; goes_on && number < CASES && seconds_now() < deadline; number++) {
        uint64_t due = (uint64_t)((1 - (deadline - seconds_now()) / seconds) * CASES);
        number = due > number ? due : number;
        goes_on = try_generated(&p, number);
    }
    worker_stop(&p.runner);
    result->taken = p.terms.liberties;
    return goes_on;
}
