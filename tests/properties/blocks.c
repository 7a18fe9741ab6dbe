/* The kernels that work on blocks of rows give the reference's bits on each instruction set, at
 * the extents around each block's edge. */
#include "tests/support/support.h"

__attribute__((format(printf, 1, 2))) static void assert_same_bits(const char *format, ...) {
    char text[512] = "lockstep 5\n";
    va_list values;
    va_start(values, format);
    vsnprintf(text + strlen(text), sizeof text - strlen(text), format, values);
    va_end(values);
    verdict v = verdict_of(text, &fast_backend);
    if (v.outcome != OUTCOME_OK)
        fail_msg("%s\n%s", text, v.message);
    assert_true(v.judged_cells > 0);
}

static void transposes_of_parts_of_squares_and_of_tiles(void **state) {
    static const int extents[] = {4, 7, 15, 16, 17, 63, 65, 128, 129, 145, 261};
    for (size_t i = 0; i < COUNT_OF(extents); i++)
        for (size_t k = 0; k < COUNT_OF(extents); k++)
            assert_same_bits("x = input [%d,%d] iota\ny = swap x depth=0", extents[i], extents[k]);
}

static void softmaxes_with_a_special_word_in_each_place(void **state) {
    static const char *const words[] = {"nan", "0xffc00001", "inf", "-inf", "200", "0", "-0"};
    static const int lengths[] = {4, 9, 16, 17, 47, 65};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (const int *length = lengths; length < lengths + COUNT_OF(lengths); length++) {
            // The word lies on the diagonal.
            assert_same_bits("rest = input [%d,%d] range=[-9,-1] uniform 1\n"
                             "rows = const [%d,1] iota\ncolumns = const [%d] iota\n"
                             "word = param [] {%s}\non = equal rows columns\n"
                             "x = where on word rest\n"
                             "y = softmax x axis=1\nz = log_softmax x axis=1\noutput y z",
                             *length, *length, *length, *length, words[i]);
        }
    }
}

/* Some of these totals lie halfway between two floats but for a term that a double loses. */
static void softmaxes_whose_totals_nearly_tie(void **state) {
    assert_same_bits("near = input [600,16] range=[-0.5,0] uniform 1\n"
                     "far = param [600,1] cycle {-80}\n"
                     "x = concat near far axis=1\ny = softmax x axis=1");
}

/* The range takes in operands that the first try cannot settle, as well as those in doubt. */
static void functions_past_several_batches(void **state) {
    assert_same_bits("x = input [9001] range=[-105,90] uniform 1\nw = param [9001] uniform 2\n"
                     "a = exp x\nb = erf w\nc = log w\nd = mul x w\ne = exp d\nf = add e w\n"
                     "output a b c f");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transposes_of_parts_of_squares_and_of_tiles),
        cmocka_unit_test(softmaxes_with_a_special_word_in_each_place),
        cmocka_unit_test(softmaxes_whose_totals_nearly_tie),
        cmocka_unit_test(functions_past_several_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
