#include "fuzz/harness/history.h"

enum {
    REPEATS = 3, /* A bug that some plain data happens to show does not pass for a stale one. */
};

static bool fails_only_at_times(const failing_example *f) {
    attempt made;
    for (int repeat = 0; repeat < REPEATS && has_time_for_variants(f); repeat++) {
        if (try_example(f->h, f->e, CARE_FULL, &made) == ATTEMPT_AGREES)
            return true;
        try_plain_data(f->h, f->e, (uint64_t)repeat, &made);
    }
    return false;
}

/* A candidate that keeps something for each value of a dim is right only in its first call. */
static bool fails_in_second_call(const failing_example *f, size_t dim) {
    harness *h = f->h;
    const dim_values *values = &h->tested->dims[dim];
    int64_t index = first_unseen(h, dim);
    if (index < 0 || !has_time_for_variants(f))
        return false;
    int64_t sizes[CASE_MAX_DIMS];
    memcpy(sizes, f->e->sizes, sizeof sizes);
    sizes[dim] = dim_value(values, index);
    example *fresh = resized(h, f->e, sizes, f->e->has_gradients);
    attempt made;
    bool fails = fresh && try_plain_data(h, fresh, (uint64_t)index, &made) == ATTEMPT_AGREES &&
                 try_plain_data(h, fresh, ~(uint64_t)index, &made) == ATTEMPT_FAILS;
    example_free(fresh);
    return fails;
}

bool depends_on_history(const failing_example *f) {
    if (fails_only_at_times(f))
        return true;
    for (size_t dim = 0; dim < f->h->tested->dim_count; dim++) {
        int repeat = 0;
        while (repeat < REPEATS && fails_in_second_call(f, dim))
            repeat++;
        if (repeat == REPEATS)
            return true;
    }
    return false;
}
