/* Trying variants of a failing example: for the reducer, and to learn what the failure needs. */
#pragma once

#include "fuzz/harness/attempt.h"

enum {
    EARLIER_CALL_SEED = 1, /* That of the plain data which leaves stale state behind. */
};

typedef struct failing_example {
    harness *h;
    example *e;
    attempt failure;
    double deadline; /* By seconds_now(). After it, every variant counts as passing. */
    /* The failure comes from what earlier calls left behind, so each variant follows another. */
    bool needs_earlier_call;
} failing_example;

/* Gives the work as long as the search had, and more for a candidate that compiles. */
failing_example start_variants(harness *h, example *e, const attempt *failure);

bool has_time_for_variants(const failing_example *f);

/* A copy of the example with plain data from `seed`, and an attempt on such a copy. */
example *with_plain_data(const example *e, uint64_t seed);
attempt_outcome try_plain_data(harness *h, const example *e, uint64_t seed, attempt *made);

/* Whether the variant fails as the example does, without further hazards. `made` says how. */
bool variant_fails(const failing_example *f, const example *variant, attempt *made);

/* The example at other sizes, with its layouts and no data yet, or NULL if they are not taken. */
example *resized(harness *h, const example *e, const int64_t *sizes, bool has_gradients);

/* Seeks data with which the failure shows at other sizes. Returns NULL if there is none, and then
 * `made` is ATTEMPT_AGREES only if some data was judged. */
example *failing_at(const failing_example *f, const int64_t *sizes, bool has_gradients,
                    attempt *made);
