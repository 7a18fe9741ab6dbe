#include "oracle/check/reproducer.h"

#include "lib/ir/verify.h"
#include "lib/ref/denote.h"
#include "oracle/case/edit.h"
#include "oracle/case/packed.h"
#include "oracle/check/model/estimate.h"
#include "oracle/check/model/model.h"
#include "oracle/check/model/walk.h"
#include "oracle/formats/data_files.h"

#include <stdlib.h>

enum {
    TENSORS = 4, /* The tensors sent for each output: its value, both bounds and its NaNs. */
};

static float cell_of_number(ls_type type, double number) {
    return ls_is_float(type) ? (float)number : ls_integer_cell((int64_t)number);
}

/* NO_NAN, ANY_NAN, or the packed bits of the one NaN in the set. */
static float nans_of(ls_type type, allowed set) {
    if (set.nan == NO_NAN || set.nan == ANY_NAN)
        return ls_cell_of(ls_is_float(type) ? set.nan : NO_NAN);
    float nan = ls_cell_of(set.nan);
    bool is_held = ls_is_float(type) && is_value_of(type, nan);
    return ls_cell_of(is_held ? (uint32_t)packed_bits(type, nan) : NO_NAN);
}

static void describe_output(const trial *t, int64_t id, ls_tensor **tensors) {
    size_t index = t->built.graph->index_of[id];
    const ls_tensor *value = t->values[index];
    ls_type type = value->shape.type;
    for (int i = 0; i < TENSORS; i++) {
        ls_shape shape = value->shape;
        shape.type = i == TENSORS - 1 ? LS_I32 : type;
        tensors[i] = required(ls_tensor_allocate(&shape, NULL));
    }
    for (int64_t cell = 0; cell < value->count; cell++) {
        allowed set = as_output(type, t->liberties ? t->allowed.sets[index][cell]
                                                   : only_cell(type, value->cells[cell]));
        if (set.has_only_ends) // The script takes the reference's value besides the range.
            set.low = set.high = set.low + set.high - ls_number_of(type, value->cells[cell]);
        bool is_empty = !has_numbers(set); // Its bounds are infinities, which some types lack.
        tensors[0]->cells[cell] = value->cells[cell];
        tensors[1]->cells[cell] = cell_of_number(type, is_empty ? 1 : set.low);
        tensors[2]->cells[cell] = cell_of_number(type, is_empty ? 0 : set.high);
        tensors[3]->cells[cell] = nans_of(type, set);
    }
}

static const char *symptom_of(const verdict *failure) {
    if (exception_of(failure))
        return exception_of(failure);
    return failure->mismatch ? mismatch_table[failure->mismatch].name
                             : outcome_table[failure->outcome].name;
}

static void write_files(trial *t, const verdict *failure, const char *folder, verdict *v) {
    const backend *b = t->backend;
    const test_case *c = t->built.c;
    backend_request request = {
        c,
        0,
        t->built.inputs,
        t->built.input_count,
        required(calloc(c->outputs.length * TENSORS, sizeof(ls_tensor *))),
        c->outputs.length * TENSORS,
        {(placement)(backend_setting(b, c, SETTING_LAYOUT) + failure->by.stepping),
         backend_setting(b, c, SETTING_OFFSET)},
        t->options->terms->patience,
        .takes_layouts = b->settings >> SETTING_LAYOUT & 1,
        .symptom = symptom_of(failure)};
    for (size_t i = 0; i < c->outputs.length; i++)
        describe_output(t, c->outputs.items[i], request.outputs + i * TENSORS);
    ls_error error;
    if ((!t->program && b->lower(b, c, t->built.graph, &t->program, &error) != BACKEND_DONE) ||
        b->write_reproducer(t->program, &request, folder, &error) != BACKEND_DONE)
        verdict_set(v, OUTCOME_UNREADABLE, "%s", error.message);
    for (size_t i = 0; i < request.output_count; i++)
        ls_tensor_free(request.outputs[i]);
    free(request.outputs);
}

/* The script has the words that the verdict rests on. It runs the graph whole, so it cannot show a
 * failure that only a part of the graph does. */
static bool holds_the_verdict(trial *t, const verdict *failure, verdict *v) {
    if (!failure->model.was_needed || !failure->table.kinds)
        return true;
    verdict seen = {.outcome = OUTCOME_OK};
    if (!failure->is_estimated && !trial_compare(t, first_call_mode(t, 0), &seen))
        return true;
    return trial_estimate(t, failure->run, v) &&
           (!trial_compare(t, first_call_mode(t, 0), &seen) ||
            verdict_fail(
                v, OUTCOME_UNSUPPORTED,
                "the failure shows only in a part of the case, which must be reduced further"));
}

void write_reproducer_of_trial(trial *t, const verdict *failure, const reproducer_job *job) {
    verdict *v = job->result;
    // A large model has no intervals, which would be of no use if it had.
    bool needs_intervals = !failure->is_estimated || t->is_part || !is_better_without_intervals(t);
    if ((!needs_intervals || trial_denote(t, failure->run, v)) &&
        (!failure->is_estimated || trial_estimate(t, failure->run, v)))
        write_files(t, failure, job->folder, v);
}

/* A part of a model runs on the backend's own earlier results, so the walk to it is made again. */
static void write_for_original(const test_case *c, check_options *options, const verdict *failure,
                               reproducer_job *job) {
    trial t;
    bool is_open = trial_open(&t, c, options, job->result);
    if (is_open && failure->by.is_on_piece) {
        verdict seen = {.outcome = OUTCOME_OK};
        verdict_set(job->result, OUTCOME_UNSUPPORTED, "the failure did not happen again");
        options->reproducer = job;
        ls_ref_values_free(t.built.graph, walk_model(&t, &seen).values);
    } else if (is_open) {
        write_reproducer_of_trial(&t, failure, job);
    }
    trial_close(&t);
}

void write_reproducer(const test_case *c, const check_options *options, const verdict *failure,
                      const char *folder, verdict *v) {
    *v = (verdict){.outcome = OUTCOME_OK};
    check_terms terms = *options->terms;
    check_options own = *options;
    own.terms = &terms;
    if (failure->is_of_rival) {
        own.backend = options->rival;
        terms.liberties = terms.rival_liberties;
    }
    if (!own.backend->write_reproducer)
        return;
    if (gets_original(own.backend, c)) {
        write_for_original(c, &own, failure, &(reproducer_job){folder, v});
        return;
    }
    test_case *whole = case_copy(c);
    files_inline(whole);
    trial t;
    if (trial_open(&t, whole, &own, v) && ls_verify_graph(t.built.graph, NULL) == LS_OK &&
        trial_denote(&t, failure->run, v) && holds_the_verdict(&t, failure, v))
        write_files(&t, failure, folder, v);
    trial_close(&t);
    case_free(whole);
}
