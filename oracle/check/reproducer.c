#include "oracle/check/reproducer.h"

#include "lib/ir/verify.h"
#include "oracle/case/edit.h"
#include "oracle/check/model/estimate.h"
#include "oracle/formats/data_files.h"

#include <stdlib.h>

enum {
    TENSORS = 4, /* The tensors sent for each output: its value, both bounds and a NaN mask. */
};

static void describe_output(const trial *t, int64_t id, ls_tensor **tensors) {
    size_t index = t->built.graph->index_of[id];
    const ls_tensor *value = t->values[index];
    for (int i = 0; i < TENSORS; i++)
        tensors[i] = required(ls_tensor_allocate(&value->shape, NULL));
    for (int64_t cell = 0; cell < value->count; cell++) {
        allowed set = t->liberties ? t->allowed.sets[index][cell] : only_word(value->cells[cell]);
        tensors[0]->cells[cell] = value->cells[cell];
        tensors[1]->cells[cell] = (float)set.low;
        tensors[2]->cells[cell] = (float)set.high;
        tensors[3]->cells[cell] =
            set.nan == ANY_NAN || set.nan == LS_WORD_NAN ? (float)(t->liberties != NULL) : 0;
    }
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
        .takes_layouts = b->settings >> SETTING_LAYOUT & 1};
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
    test_case *whole = case_copy(c);
    files_inline(whole);
    trial t;
    if (trial_open(&t, whole, &own, v) && ls_verify_graph(t.built.graph, NULL) == LS_OK &&
        trial_denote(&t, failure->run, v) && holds_the_verdict(&t, failure, v))
        write_files(&t, failure, folder, v);
    trial_close(&t);
    case_free(whole);
}
