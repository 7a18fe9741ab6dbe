#include "fuzz/harness/examine.h"

#include "fuzz/harness/reduce.h"
#include "fuzz/harness/variants.h"
#include "oracle/support/status.h"

#include <stdlib.h>

/* The saved example as the present reference takes it, or NULL if its user no longer wants it. */
static example *refitted(harness *h, const example *saved) {
    bool fits = !saved->has_gradients || h->terms->has_gradients;
    for (size_t i = 0; i < h->tested->dim_count; i++) {
        const dim_values *dim = &h->tested->dims[i];
        fits &= dim_value(dim, dim_index(dim, saved->sizes[i])) == saved->sizes[i];
    }
    example *e = fits ? resized(h, saved, saved->sizes, saved->has_gradients) : NULL;
    fits = e && e->input_count == saved->input_count;
    for (size_t i = 0; fits && i < e->input_count; i++) {
        fits = ls_shape_equal(&e->inputs[i].shape, &saved->inputs[i].shape);
        carry_cells(&e->inputs[i], &saved->inputs[i], KEEP_FIRST);
    }
    if (fits && !(hazards_of(e) & h->terms->excluded))
        return e;
    example_free(e);
    return NULL;
}

/* The example may fail only as the first call, or only after another. */
static void replay(harness *h, const example *saved, examination *result) {
    search_result *found = &result->found;
    example *e = refitted(h, saved);
    h->needs_spread = true;
    h->opening_work = e ? h->graph.work : 0;
    if (e && try_example(h, e, CARE_FULL, &found->failure) != ATTEMPT_FAILS &&
        try_plain_data(h, e, EARLIER_CALL_SEED, &found->failure) == ATTEMPT_FAILS) {
        example *first = e;
        e = with_plain_data(first, EARLIER_CALL_SEED);
        example_free(first);
    } else if (e && found->failure.outcome != ATTEMPT_FAILS) {
        try_example(h, e, CARE_FULL, &found->failure);
    }
    attempt_outcome last = found->failure.outcome;
    result->is_replayed = e && last == ATTEMPT_FAILS;
    result->is_saved_open =
        e && last != ATTEMPT_FAILS && last != ATTEMPT_AGREES && last != ATTEMPT_DECLINED;
    if (result->is_replayed)
        found->failing = reduce_example(h, e, &found->failure);
    else
        example_free(e);
    h->needs_spread = result->is_replayed;
    h->opening_work = result->is_replayed ? h->opening_work : 0;
}

/* An excuse is sought among the intervals alone, and the spread may still object. */
static bool would_be_excused(harness *h, const example *e, const contract *excuse) {
    const harness_terms *own = h->terms;
    harness_terms wider = *own;
    contract_merge(&wider.liberties, excuse);
    attempt made;
    h->terms = &wider;
    bool is_excused = try_example(h, e, CARE_FULL, &made) == ATTEMPT_AGREES;
    h->terms = own;
    return is_excused;
}

static void explain(harness *h, examination *result) {
    example *e = result->found.failing;
    attempt *failure = &result->found.failure;
    find_size_needs(h, e, failure, result->needs);
    attempt made;
    if (failure->needs_earlier_call) {
        result->earlier = with_plain_data(e, EARLIER_CALL_SEED);
        try_example(h, result->earlier, CARE_FULL, &made);
    }
    try_example(h, e, CARE_EXPLAINED, &made);
    made.needs_earlier_call = failure->needs_earlier_call;
    if (fail_alike(failure, &made))
        *failure = made;
    if (!contract_is_strict(&failure->v.excuse) && !would_be_excused(h, e, &failure->v.excuse))
        failure->v.excuse = (contract){0};
}

void examine(const subject *tested, const harness_terms *terms, const example *saved,
             examination *result) {
    harness *h = required(calloc(1, sizeof *h));
    h->tested = tested;
    h->terms = terms;
    if (saved)
        replay(h, saved, result);
    if (!result->is_replayed)
        search(h, &result->found);
    if (result->found.failing)
        explain(h, result);
    memcpy(result->trouble, h->trouble, sizeof result->trouble);
    harness_close(h);
    free(h);
}

void examination_close(examination *result) {
    example_free(result->found.failing);
    example_free(result->earlier);
}
