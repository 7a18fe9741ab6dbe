/* What a contract allows the indexing ops and the layers of whole models, and no more. */
#include "tests/support/edges.h"

#define CELL(cell, node)                                                                           \
    "p = " node "\nf = flatten p\nc = const i64[] {" #cell "}\ny = gather f c axis=0"

static void a_norm_may_take_any_stable_variance(void **state) {
#define NORM(data) "x = input [4] {" data "}\n" CELL(3, "layer_norm x eps=0")
    static const edge samples[] = {
        // The true value is 3 / sqrt(3.5), or 1.6035675.
        {"bound layer_norm ulp=2", NORM("1, 2, 3, 6"), "1.60357", "1.60358"},
        {"allow any-order reduce_mean", NORM("1, 2, 3, 6"), "1.6035674", "1.60357"},
        // The error grows with the mean, and not with its square.
        {"bound layer_norm ulp=2", NORM("1001, 1002, 1003, 1006"), "1.604", "1.606"},
        {"bound layer_norm ulp=2", NORM("nan, 2, 3, 6"), "nan", "1.6"},
        {"bound layer_norm ulp=2\nallow any-nan reduce_mean", NORM("nan, 2, 3, 6"), "-nan", "inf"},
        {"bound layer_norm ulp=2", NORM("nan, 2, 3, 6"), "nan", "-nan"},
        {"bound rms_norm ulp=2", "x = input [2] {3, 4}\n" CELL(1, "rms_norm x eps=0"), "1.1313715",
         "1.131375"},
        {"bound rms_norm ulp=2\nbound sqrt ulp=64",
         "x = input [2] {3, 4}\n" CELL(1, "rms_norm x eps=0"), "1.131375", "1.1314"},
        // Each channel has a weight of its own, and each group its own statistics.
        {"bound group_norm ulp=2",
         "x = input [1,2,2] {1, 3, 10, 30}\nw = param [2] {2, 5}\n" CELL(
             3, "group_norm x w groups=2 eps=0"),
         "5.000005", "5.0001"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void attention_may_take_an_online_softmax(void **state) {
#define QKV "q = input [2,1] {0, 0}\nk = param [2,1] {1, 2}\nv = param [2,1] {1, 3}\n"
#define SHUT QKV "m = const bool[2,2] {0, 0, 1, 1}\n"
    static const char terms[] = "bound attention ulp=4";
    static const edge samples[] = {
        {terms, QKV CELL(0, "attention q k v"), "2.000002", "2.00001"},
        {terms, QKV CELL(0, "attention q k v causal=1"), "1.0000002", "1.000002"},
        {terms, SHUT CELL(0, "attention q k v m safe=1"), "-0", "nan"},
        {terms, SHUT CELL(0, "attention q k v m"), "nan", "0"},
        {terms, SHUT CELL(1, "attention q k v m"), "2", "nan"},
        // A mask of the lowest float leaves the other keys judged as sharply.
        {terms, QKV "m = const [2] {-3.4028235e38, 0}\n" CELL(0, "attention q k v m"), "3.000001",
         "3.00001"},
        // Where the scores are in doubt by hundreds, any mean of the values is right.
        {"bound attention ulp=4\nbound abs absolute=4000",
         "x = input [1,1] {1}\nq = abs x\nk = param [2,1] {1, 2}\nv = param [2,1] {1, 3}\n" CELL(
             0, "attention q k v"),
         "1.5", "3.0001"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void attention_may_sum_in_f16(void **state) {
#define MEAN_OF(values)                                                                            \
    "q = input [1,1] {0}\nk = param [2,1] {1, 2}\nv = param [2,1] {" values                        \
    "}\n" CELL(0, "attention q k v")
    static const char terms[] = "bound attention ulp=4\nallow f16-accumulator attention";
    static const edge samples[] = {
        {terms, MEAN_OF("1, 3"), "2.002", "2.1"},
        // Here the sum is subnormal in f16.
        {terms, MEAN_OF("1e-6, 3e-6"), "2.05e-6", "3e-6"},
        {"bound attention ulp=4", MEAN_OF("1e-6, 3e-6"), "2e-6", "2.05e-6"},
        {"bound attention ulp=4", MEAN_OF("40000, 40000"), "40000", "inf"},
    };
    check_edges(samples, COUNT_OF(samples));
    verdict v = verdict_on(terms, MEAN_OF("40000, 40000"), "inf");
    assert_int_not_equal(verdict_status(&v), STATUS_FINDING);
}

static void a_resize_may_round_its_places(void **state) {
#define LINE "x = input [1,1,3] {10, 20, 30}\n"
    static const char terms[] = "bound resize ulp=1";
    static const edge samples[] = {
        // Cell 3 of 9 lies just on cell 1, but a third is no float.
        {terms, LINE CELL(3, "resize x sizes=[9] coordinates=asymmetric"), "10", "30"},
        {terms, LINE CELL(4, "resize x sizes=[9] coordinates=asymmetric"), "20", "10"},
        {terms, LINE CELL(2, "resize x sizes=[6] coordinates=asymmetric"), "20", "10"},
        {"allow any-order", LINE CELL(3, "resize x sizes=[9] coordinates=asymmetric"), "20", "10"},
        {terms, LINE CELL(2, "resize x sizes=[9] linear=1"), "13.33334", "13.3334"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void a_convolution_may_skip_its_padding(void **state) {
#define PADDED(weights)                                                                            \
    "x = input [1,1,1] {2}\nw = param [1,1,2] {" weights "}\n" CELL(0, "conv x w pads=[1,0]")
    static const edge samples[] = {
        {"allow any-order matmul", PADDED("inf, 1"), "nan", "2"},
        {"allow any-order conv", PADDED("1, nan"), "nan", "2"},
        {"allow any-order conv", PADDED("7, 1"), "2", "2.0001"},
    };
    check_edges(samples, COUNT_OF(samples));
    verdict v = verdict_on("allow any-order conv", PADDED("inf, 1"), "2");
    assert_int_not_equal(verdict_status(&v), STATUS_FINDING);
}

static void indexing_has_its_edges(void **state) {
#define TWICE(x, updates)                                                                          \
    "x = input [2] {" x "}\ni = const i64[2] {0, 0}\nu = param [2] {" updates "}\n"
#define NEAR_TIE                                                                                   \
    "x = input [3] {1, 1.0000001, 0.5}\ne = exp x\ni = argmax e axis=0\nt = const [3] {10, 20, "   \
    "30}\ny = gather t i axis=0"
    static const edge samples[] = {
        {"allow any-order sum", TWICE("0, 0", "5, 7") CELL(0, "scatter x i u axis=0"), "7", "5"},
        {"allow any-order scatter", TWICE("0, 0", "5, 7") CELL(0, "scatter x i u axis=0"), "5",
         "0"},
        {"allow any-order scatter",
         TWICE("16777216, 0", "1, 1") CELL(0, "scatter x i u axis=0 add=1"), "16777218",
         "16777222"},
        // A cell that is added to has the liberties of a sum, and the others keep their bits.
        {"allow any-nan add", TWICE("nan, nan", "5, 7") CELL(0, "scatter x i u axis=0 add=1"),
         "-nan", "12"},
        {"allow any-nan add", TWICE("nan, nan", "5, 7") CELL(1, "scatter x i u axis=0 add=1"),
         "nan", "-nan"},
        {"allow any-order cumsum", "x = input [3] {16777216, 1, 1}\n" CELL(2, "cumsum x axis=0"),
         "16777218", "16777222"},
        {"allow any-order sum", "x = input [3] {16777216, 1, 1}\n" CELL(2, "cumsum x axis=0"),
         "16777216", "16777218"},
        {"bound exp ulp=4", NEAR_TIE, "10", "30"},
        {"allow any-order", NEAR_TIE, "20", "10"},
    };
    check_edges(samples, COUNT_OF(samples));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_norm_may_take_any_stable_variance),
        cmocka_unit_test(attention_may_take_an_online_softmax),
        cmocka_unit_test(attention_may_sum_in_f16),
        cmocka_unit_test(a_resize_may_round_its_places),
        cmocka_unit_test(a_convolution_may_skip_its_padding),
        cmocka_unit_test(indexing_has_its_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
