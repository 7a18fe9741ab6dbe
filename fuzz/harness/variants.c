#include "fuzz/harness/variants.h"

#include "fuzz/harness/fillings.h"
#include "oracle/support/clock.h"

#include <math.h>

#define LEAST_SECONDS 5.0
#define MOST_WARMING_SECONDS 60.0

/* The ways to get data for other sizes, in the order in which they are tried. */
typedef enum data_source {
    FROM_FIRST_CELLS,
    FROM_LAST_CELLS,
    FROM_SEED,
    FROM_PLAIN_DATA,
    DATA_SOURCES,
} data_source;

failing_example start_variants(harness *h, example *e, const attempt *failure) {
    double warming = fmin(2 * (h->warming_seconds + failure->call_seconds), MOST_WARMING_SECONDS);
    return (failing_example){h, e, *failure,
                             seconds_now() + fmax(h->terms->seconds, LEAST_SECONDS) + warming,
                             failure->needs_earlier_call};
}

bool has_time_for_variants(const failing_example *f) {
    return !f->h->is_stopped && seconds_now() < f->deadline;
}

static void fill_all_plainly(example *e, uint64_t seed) {
    for (size_t i = 0; i < e->input_count; i++)
        fill_plainly(&e->inputs[i], splitmix64(seed, i));
}

example *with_plain_data(const example *e, uint64_t seed) {
    example *plain = example_copy(e);
    fill_all_plainly(plain, seed);
    return plain;
}

attempt_outcome try_plain_data(harness *h, const example *e, uint64_t seed, attempt *made) {
    example *plain = with_plain_data(e, seed);
    try_example(h, plain, CARE_FULL, made);
    example_free(plain);
    return made->outcome;
}

bool variant_fails(const failing_example *f, const example *variant, attempt *made) {
    *made = (attempt){ATTEMPT_NOT_RUN};
    if (!has_time_for_variants(f) || hazards_of(variant) & ~hazards_of(f->e))
        return false;
    if (f->needs_earlier_call)
        try_plain_data(f->h, variant, EARLIER_CALL_SEED, made);
    try_example(f->h, variant, CARE_FULL, made);
    made->needs_earlier_call = f->needs_earlier_call;
    return fail_alike(&f->failure, made);
}

example *resized(harness *h, const example *e, const int64_t *sizes, bool has_gradients) {
    const sized_graph *graph = graph_at(h, sizes, has_gradients);
    if (!graph)
        return NULL;
    example *other = example_for(graph);
    other->seed = e->seed;
    for (size_t i = 0; i < other->input_count && i < e->input_count; i++)
        carry_layout(&other->inputs[i], &e->inputs[i]);
    return other;
}

static void fill_variant(const failing_example *f, example *variant, data_source from) {
    if (from == FROM_SEED)
        fill_example(variant, &f->h->graph, ~hazards_of(f->e));
    else if (from == FROM_PLAIN_DATA)
        fill_all_plainly(variant, f->e->seed);
    for (size_t i = 0; from < FROM_SEED && i < variant->input_count && i < f->e->input_count; i++)
        carry_cells(&variant->inputs[i], &f->e->inputs[i],
                    from == FROM_FIRST_CELLS ? KEEP_FIRST : KEEP_LAST);
}

example *failing_at(const failing_example *f, const int64_t *sizes, bool has_gradients,
                    attempt *made) {
    example *variant = has_time_for_variants(f) ? resized(f->h, f->e, sizes, has_gradients) : NULL;
    bool has_agreed = false;
    for (data_source from = 0; variant && from < DATA_SOURCES; from++) {
        fill_variant(f, variant, from);
        if (variant_fails(f, variant, made))
            return variant;
        has_agreed |= made->outcome == ATTEMPT_AGREES;
    }
    example_free(variant);
    made->outcome = has_agreed && has_time_for_variants(f) ? ATTEMPT_AGREES : ATTEMPT_NOT_RUN;
    return NULL;
}
