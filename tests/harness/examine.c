/* The harness of `lockstep.check`, on a function in C, so that the sanitizers see it. */
#include "tests/support/support.h"

#include "fuzz/harness/examine.h"
#include "fuzz/harness/variants.h"
#include "lib/tensor/poison.h"
#include "oracle/support/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef LS_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#define TOLERATE_LEAKS() __lsan_disable()
#else
#define TOLERATE_LEAKS()
#endif

static long allocations_left = -1; /* The one that finds this at 0 fails. */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap names these.
void *__real_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    return allocations_left >= 0 && allocations_left-- == 0 ? NULL : __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

/* The candidate sums each row of x, and gathers from those sums. */
typedef struct summer {
    ls_type type;
    int64_t most_terms;
    double excess; /* Each sum is too high by this much. */
    int64_t calls, most_calls;
    harness_terms terms;
    examination result;
} summer;

static reply graph_of_sums(void *context, const int64_t *sizes, bool has_gradients, char **text) {
    int length = asprintf(text,
                          "lockstep 5\nx = input %s[%ld,%ld] iota\ni = param i64[3] iota\n"
                          "s = reduce_sum x axes=[1]\ny = gather s i axis=0\n",
                          ls_types[((summer *)context)->type].name, (long)sizes[0], (long)sizes[1]);
    return length > 0 ? REPLY_DONE : REPLY_STOP;
}

static reply call_sums(void *context, const function_call *request) {
    summer *s = context;
    const example_input *x = &request->given->inputs[0];
    int64_t length = x->shape.extents[1];
    for (int i = 0; i < 3; i++) {
        int64_t row = ls_integer_of(request->given->inputs[1].cells[i]);
        assert_in_range(row, 0, x->shape.extents[0] - 1);
        double total = 0;
        for (int64_t k = 0; k < length && k < s->most_terms; k++)
            total += x->cells[row * length + k];
        total += s->excess;
        request->results[0]->cells[i] = isfinite(total) && fabs(total) >= 65520
                                            ? copysignf(INFINITY, (float)total)
                                            : domain_nearest((domain){s->type}, total);
    }
    return ++s->calls < s->most_calls ? REPLY_DONE : REPLY_STOP;
}

static subject subject_of(summer *s) {
    static const int64_t row_counts[] = {1, 3, 10};
    static const dim_values dims[] = {{3, .listed = row_counts}, {3000, 1, 1}};
    return (subject){s, dims, 2, graph_of_sums, "sums.case", call_sums};
}

static void examine_sums(void *context) {
    summer *s = context;
    subject tested = subject_of(s);
    examine(&tested, &s->terms, NULL, &s->result);
}

/* The number of calls ends the search, and never the time. */
static summer *new_summer(int64_t most_terms, int64_t most_calls) {
    static const char text[] = "contract 1\nallow any-nan\nallow zero-sign\nallow any-order\n";
    summer *s = present(calloc(1, sizeof *s));
    s->type = LS_F16;
    s->most_terms = most_terms;
    s->most_calls = most_calls;
    s->terms.has_screen = true;
    s->terms.seconds = 1e4;
    s->terms.max_memory = 1e9;
    assert_true(contract_read(&s->terms.liberties, text, strlen(text), &(case_error){0}));
    return s;
}

static void free_summer(summer *s) {
    examination_close(&s->result);
    free(s);
}

static void a_sound_function_agrees(void **state) {
    summer *s = new_summer(INT64_MAX, 600);
    examine_sums(s);
    assert_null(s->result.found.failing);
    assert_in_range(s->result.found.forward.counts[ATTEMPT_AGREES], 400, 600);
    free_summer(s);
}

static void a_lost_tail_is_reduced_to_its_threshold(void **state) {
    summer *s = new_summer(70, 100000);
    examine_sums(s);
    const example *e = present(s->result.found.failing);
    assert_int_equal(e->sizes[0], 1);
    assert_int_equal(e->sizes[1], 71);
    assert_int_equal(hazards_of(e), 0);
    assert_int_equal(s->result.needs[0].above, 0);
    assert_int_equal(s->result.needs[1].above, 70);
    free_summer(s);
}

/* Otherwise the reducer would see the example pass, and blame what an earlier call left behind. */
static void what_the_spread_has_shown_goes_on_failing(void **state) {
    summer *s = new_summer(INT64_MAX, 100);
    s->type = LS_F32;
    s->excess = 4e-4; // Some order of the terms may be this far off, but no likely one.
    subject tested = subject_of(s);
    harness *h = present(calloc(1, sizeof *h));
    h->tested = &tested;
    h->terms = &s->terms;
    example *blank = example_for(graph_at(h, (int64_t[CASE_MAX_DIMS]){1, 120}, false));
    example *e = with_plain_data(blank, 1);
    attempt made;
    assert_int_equal(try_example(h, e, CARE_FULL, &made), ATTEMPT_AGREES);
    assert_int_equal(try_example(h, e, CARE_SCREENED, &made), ATTEMPT_FAILS);
    assert_int_equal(try_example(h, e, CARE_FULL, &made), ATTEMPT_FAILS);
    example_free(e);
    example_free(blank);
    harness_close(h);
    free(h);
    free_summer(s);
}

/* Every so many allocations, one fails. The process must live. */
static void a_lack_of_memory_ends_only_the_call(void **state) {
    int failures = 0;
    TOLERATE_LEAKS();
    for (long failing = 0; failing < 3000; failing += 1 + failing / 8) {
        summer *s = new_summer(1, 60);
        allocations_left = failing;
        bool has_memory = run_recoverably(examine_sums, s);
        allocations_left = -1;
        failures += !has_memory;
        assert_true(!has_memory || s->result.found.failing || s->result.trouble[0]);
        free_summer(s);
    }
    assert_true(failures > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_function_agrees),
        cmocka_unit_test(a_lost_tail_is_reduced_to_its_threshold),
        cmocka_unit_test(what_the_spread_has_shown_goes_on_failing),
        cmocka_unit_test(a_lack_of_memory_ends_only_the_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
