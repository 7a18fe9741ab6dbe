#include "fuzz/harness/attempt.h"

#include "fuzz/harness/screen.h"
#include "oracle/case/packed.h"
#include "oracle/check/cost.h"
#include "oracle/check/judge.h"
#include "oracle/check/model/estimate.h"
#include "oracle/contract/spread.h"

#include <fenv.h>
#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum {
    NAN_BYTE = 0xff, /* Memory that is full of it reads as NaN in every float type. */
    OTHER_BYTE = 0x5a,
};

/* The calls are made here, so the trial needs no more of a backend than this. */
static const backend called_elsewhere = {
    .name = "candidate", .takes_composites = true, .variant_name = sole_variant};

/* The judge needs the default floating-point environment, and leaves the other cores and any pool
 * of threads to the candidate, which runs as its user has set it up. */
typedef struct user_settings {
    fenv_t environment;
    int threads;
} user_settings;

static void put_aside(user_settings *saved) {
    fegetenv(&saved->environment);
    saved->threads = omp_get_max_threads();
    fesetenv(FE_DFL_ENV);
    omp_set_num_threads(1);
}

static void put_back(const user_settings *saved) {
    omp_set_num_threads(saved->threads);
    fesetenv(&saved->environment);
}

typedef struct judging {
    harness *h;
    const example *e;
    care taken;
    trial t;
    user_settings users;
} judging;

static ls_list outputs_of(const judging *j) {
    return j->t.built.c->outputs;
}

static size_t index_of_output(const judging *j, size_t output) {
    return j->t.built.graph->index_of[outputs_of(j).items[output]];
}

static ls_tensor **new_results(const judging *j) {
    ls_tensor **results = required(calloc(outputs_of(j).length + 1, sizeof(ls_tensor *)));
    for (size_t i = 0; i < outputs_of(j).length; i++)
        results[i] = required(ls_tensor_allocate(&j->t.values[index_of_output(j, i)]->shape, NULL));
    return results;
}

static void free_results(const judging *j, ls_tensor **results) {
    for (size_t i = 0; i < outputs_of(j).length; i++)
        ls_tensor_free(results[i]);
    free(results);
}

/* A user who leaves NaN out wants no verdict on a cell that the reference makes one. */
static void pass_over_nans(const judging *j, ls_tensor *const *results) {
    for (size_t i = 0; j->h->terms->excluded & HAZARD_NAN && i < outputs_of(j).length; i++) {
        const ls_tensor *value = j->t.values[index_of_output(j, i)];
        for (int64_t cell = 0; ls_is_float(value->shape.type) && cell < value->count; cell++)
            if (isnan(value->cells[cell]))
                results[i]->cells[cell] = value->cells[cell];
    }
}

static reply call_function(judging *j, function_call request) {
    const subject *tested = j->h->tested;
    request.given = j->e;
    request.result_count = outputs_of(j).length;
    put_back(&j->users);
    // glibc fills new memory with the complement of the low byte, and stops at a value of 0.
    mallopt(M_PERTURB, 0x100 | (request.fresh_byte ^ 0xff));
    reply answer = tested->call(tested->context, &request);
    mallopt(M_PERTURB, 0);
    put_aside(&j->users);
    pass_over_nans(j, request.results);
    j->h->is_stopped |= answer == REPLY_STOP;
    return answer;
}

static double worst_excess(const judging *j, size_t output, const float *cells) {
    size_t index = index_of_output(j, output);
    const ls_tensor *value = j->t.values[index];
    ls_type type = value->shape.type;
    double worst = 0;
    for (int64_t i = 0; i < value->count; i++) {
        allowed set =
            j->t.liberties ? j->t.allowed.sets[index][i] : only_cell(type, value->cells[i]);
        if (allows(type, set, cells[i]))
            continue;
        double wanted = ls_number_of(type, value->cells[i]);
        double rounding =
            ls_is_float(type) ? roundoff_of(type) * fabs(wanted) + ls_least_subnormal(type) : 1;
        double excess =
            fabs(ls_number_of(type, cells[i]) - wanted) / fmax((set.high - set.low) / 2, rounding);
        worst = isnan(excess) ? INFINITY : fmax(worst, excess);
    }
    return worst;
}

static bool are_allowed(const judging *j, ls_tensor *const *results, attempt *made) {
    for (size_t i = 0; i < outputs_of(j).length; i++) {
        if (cells_are_allowed(&j->t, outputs_of(j).items[i], results[i]->cells, OUTCOME_DIVERGENCE,
                              &made->v))
            continue;
        require(made->v.outcome == OUTCOME_DIVERGENCE);
        made->wrong_output = i;
        made->excess = worst_excess(j, i, results[i]->cells);
        return false;
    }
    return true;
}

/* The spread allows many roundings of the outputs' own type, so it may have nothing to add. */
static bool could_spread_help(const judging *j, const verdict *v) {
    double roundoff = 1;
    for (size_t i = 0; i < outputs_of(j).length; i++) {
        ls_type type = j->t.values[index_of_output(j, i)]->shape.type;
        roundoff = fmin(roundoff, roundoff_of(ls_is_float(type) ? type : LS_F32));
    }
    return j->t.liberties && !j->t.is_estimated &&
           (j->h->needs_spread || v->outcome == OUTCOME_UNJUDGED ||
            (are_blunt(&j->t, v->least_error) && v->least_error > 2 * SPREAD_LIMIT * roundoff));
}

static bool passes_screen(const judging *j, ls_tensor *const *results) {
    bool passes = j->taken == CARE_SCREENED;
    for (size_t i = 0; passes && i < outputs_of(j).length; i++)
        passes = is_close_to(j->t.values[index_of_output(j, i)], results[i]->cells);
    return passes;
}

/* Intervals cost several times as much as the spread, and at large sizes are seldom sharper. */
static bool find_allowed_words(judging *j, verdict *v) {
    j->t.holds_only_outputs = j->taken == CARE_SCREENED;
    return j->t.holds_only_outputs ? trial_estimate(&j->t, 0, v) : trial_derive(&j->t, v);
}

static bool pass_a_closer_look(judging *j, ls_tensor *const *results, attempt *made) {
    return are_allowed(j, results, made) ||
           (may_be_unlucky(&j->t, made->excess) && trial_estimate_closely(&j->t, 0, &made->v) &&
            are_allowed(j, results, made));
}

/* Closer estimates may run out of memory, which is no failure. */
static attempt_outcome outcome_of_refusal(const attempt *made) {
    return made->v.outcome == OUTCOME_DIVERGENCE ? ATTEMPT_FAILS : ATTEMPT_UNJUDGED;
}

static attempt_outcome judge_results(judging *j, ls_tensor *const *results, attempt *made) {
    if (!pass_a_closer_look(j, results, made))
        return outcome_of_refusal(made);
    measure_resolution(&j->t, &made->v);
    if (could_spread_help(j, &made->v)) {
        made->v = (verdict){.outcome = OUTCOME_OK};
        if (!trial_estimate(&j->t, 0, &made->v))
            return ATTEMPT_UNJUDGED;
        if (!pass_a_closer_look(j, results, made))
            return outcome_of_refusal(made);
        measure_resolution(&j->t, &made->v);
    }
    return made->v.outcome == OUTCOME_OK ? ATTEMPT_AGREES : ATTEMPT_UNJUDGED;
}

/* Holds the reference to the words that the candidate was held to. If it fails, that failure takes
 * the place of the candidate's. */
static bool reference_passes(judging *j, attempt *made) {
    attempt own = {0};
    ls_tensor **results = new_results(j);
    reply answer = call_function(j, (function_call){.is_of_reference = true,
                                                    .fresh_byte = NAN_BYTE,
                                                    .results = results,
                                                    .fault = &own.fault});
    bool passes = answer == REPLY_DONE && are_allowed(j, results, &own);
    free_results(j, results);
    if (!passes)
        *made = own;
    return passes;
}

static bool holds_byte(const ls_tensor *result, int64_t cell, unsigned char byte) {
    ls_type type = result->shape.type;
    uint64_t bits = UINT64_C(0x0101010101010101) * byte >> (64 - 8 * ls_types[type].bytes);
    return ls_word_of(result->cells[cell]) == ls_word_of(unpacked_cell(type, bits));
}

static bool follows_fresh_memory(judging *j, const ls_tensor *wrong, const attempt *made) {
    int64_t cell = ls_ref_index_of(&wrong->shape, &made->v.table.cells[0].coordinates);
    if (!holds_byte(wrong, cell, NAN_BYTE))
        return false;
    fault ignored;
    ls_tensor **again = new_results(j);
    bool follows = call_function(j, (function_call){.fresh_byte = OTHER_BYTE,
                                                    .results = again,
                                                    .fault = &ignored}) == REPLY_DONE &&
                   holds_byte(again[made->wrong_output], cell, OTHER_BYTE);
    free_results(j, again);
    return follows;
}

static attempt_outcome run_and_judge(judging *j, attempt *made) {
    note_call(j->h, j->e->sizes);
    ls_tensor **results = new_results(j);
    double started = seconds_now();
    reply answer = call_function(
        j, (function_call){.fresh_byte = NAN_BYTE, .results = results, .fault = &made->fault});
    made->call_seconds = seconds_now() - started;
    attempt_outcome result = ATTEMPT_DECLINED;
    made->is_only_close = answer == REPLY_DONE && passes_screen(j, results);
    if (made->is_only_close)
        result = ATTEMPT_AGREES;
    else if (answer == REPLY_DONE)
        result =
            find_allowed_words(j, &made->v) ? judge_results(j, results, made) : ATTEMPT_UNJUDGED;
    else if (answer == REPLY_FAULT) // The reference is then held to the allowed words.
        result = find_allowed_words(j, &made->v) ? ATTEMPT_FAILS : ATTEMPT_UNJUDGED;
    if (result == ATTEMPT_FAILS && j->h->tested->can_call_reference && !reference_passes(j, made))
        result = ATTEMPT_REFERENCE_FAILS;
    if (result == ATTEMPT_FAILS && answer == REPLY_DONE && j->taken == CARE_EXPLAINED)
        made->is_unwritten = follows_fresh_memory(j, results[made->wrong_output], made);
    j->h->needs_spread |= result == ATTEMPT_FAILS && j->t.is_estimated;
    free_results(j, results);
    return j->h->is_stopped ? ATTEMPT_NOT_RUN : result;
}

/* Where a result is not finite, there is no derivative for two backward passes to agree on. */
static bool has_derivatives(const judging *j, verdict *v) {
    for (size_t i = 0; j->e->has_gradients && i < outputs_of(j).length; i++) {
        const ls_tensor *value = j->t.values[index_of_output(j, i)];
        for (int64_t cell = 0; ls_is_float(value->shape.type) && cell < value->count; cell++)
            if (!isfinite(value->cells[cell]))
                return verdict_leave_out(v, "a result or a gradient is not finite");
    }
    return true;
}

static bool has_numbers_to_judge(const judging *j, verdict *v) {
    for (size_t i = 0; j->h->terms->excluded & HAZARD_NAN && i < outputs_of(j).length; i++) {
        const ls_tensor *value = j->t.values[index_of_output(j, i)];
        int64_t nans = 0;
        for (int64_t cell = 0; ls_is_float(value->shape.type) && cell < value->count; cell++)
            nans += isnan(value->cells[cell]) != 0;
        if (nans > 0 && nans == value->count)
            return verdict_leave_out(v, "a result is all NaN, which is excluded");
    }
    return true;
}

static void lend_cells(test_case *c, const example *e) {
    const example_input *input = e->inputs;
    for (case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (ls_op_is_bound(node->op)) {
            node->data = (case_data){DATA_LISTED, {(size_t)input->count, input->cells}};
            input++;
        }
    }
}

attempt_outcome try_example(harness *h, const example *e, care taken, attempt *made) {
    *made = (attempt){ATTEMPT_NOT_RUN};
    const sized_graph *graph = graph_at(h, e->sizes, e->has_gradients);
    if (!graph)
        return ATTEMPT_NOT_RUN;
    lend_cells(graph->c, e);
    taken = h->terms->has_screen && graph->work > most_work_in_full(h) ? CARE_SCREENED : taken;
    check_terms terms = {h->terms->liberties};
    check_options options = {&called_elsewhere, h->terms->max_memory, .terms = &terms,
                             .seeks_excuses = taken == CARE_EXPLAINED, .is_one_of_many = true};
    judging j = {h, e, taken};
    trial *t = &j.t;
    verdict *v = &made->v;
    put_aside(&j.users);
    require(trial_open(t, graph->c, &options, v));
    double needed = memory_for(&t->built, t->backend, t->liberties && taken != CARE_SCREENED);
    t->spare_memory = options.max_memory - needed;
    if (fits_in_memory(&t->built, needed, options.max_memory, v) && trial_evaluate(t, 0, v) &&
        has_derivatives(&j, v) && has_numbers_to_judge(&j, v))
        made->outcome = run_and_judge(&j, made);
    trial_close(t);
    put_back(&j.users);
    return made->outcome;
}
