/* What a contract allows a gradient, and no more. */
#include "lib/ref/convert.h"
#include "tests/support/edges.h"

#define ANY "allow any-nan add"
#define REWRITTEN "allow real-algebra gradient"
#define CELL(cell)                                                                                 \
    "\nd = gradient x r g\nf = flatten d\nc = const i64[] {" #cell "}\ny = gather f c axis=0"
#define AT(data, nodes) "x = input [] {" data "}\ng = const [] {2}\n" nodes CELL(0)

static void any_subgradient_is_right_at_a_kink(void **state) {
#define LEAKY "z = const [] {0}\nk = const [] {0.25}\nb = less z x\ns = mul x k\nr = where b x s"
#define CLIP "a = const [] {-1}\nb = const [] {1}\nr = clip x a b"
    static const edge samples[] = {
        {ANY, AT("0", "r = relu x"), "2", "2.000001"},
        {ANY, AT("-0", "r = relu x"), "0.5", "-1e-30"},
        {ANY, AT("0", "r = abs x"), "-2", "-2.000001"},
        {ANY, AT("0", "r = abs x"), "0", "2.000001"},
        {ANY, AT("2", "r = max x g"), "1", "3"},
        {ANY, AT("2", "r = min g x"), "2", "-1"},
        {ANY, AT("1", CLIP), "0", "2.000001"},
        {ANY, AT("-1", CLIP), "1", "-1"},
        {ANY, AT("0", LEAKY), "2", "-0.1"},
        {ANY, AT("0", "k = const [] {0.25}\nr = prelu x k"), "0.5", "0.499"},
        {ANY, AT("0", "k = const [] {0.25}\nr = prelu x k"), "2", "2.001"},
        {ANY, AT("0", "r = elu x alpha=0.5"), "1", "0.999"},
        {ANY, AT("-3", "r = hard_swish x"), "-1", "0.001"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void a_kink_that_is_not_near_costs_nothing(void **state) {
#define STEP "z = const [] {0}\nb = less z x\ns = add x g\nr = where b s z"
#define ROUNDED "e = exp x\nk = const [] {1.0000002}\ns = sub e k\nr = relu s"
    static const edge samples[] = {
        {ANY, AT("1e-45", "r = relu x"), "2", "1.9999999"},
        {ANY, AT("-1e-45", "r = relu x"), "0", "1e-45"},
        {ANY, AT("2.0000002", "r = max x g"), "2", "1.9999999"},
        {ANY, AT("1e-30", LEAKY), "2", "1.9999999"},
        // These have no kink at all.
        {ANY, AT("0", "r = softplus x"), "1", "1.000001"},
        {ANY, AT("0", "r = elu x"), "2", "1.9999999"},
        // A tie at a jump is no kink.
        {ANY, AT("0", STEP), "0", "2"},
        // It is near if rounding can reach it.
        {"bound exp ulp=1", AT("0", ROUNDED), "0", "2"},
        {"bound exp ulp=4", AT("0", ROUNDED), "2", "2.1"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void only_the_terms_that_tie_share_a_maximum(void **state) {
#define LINE(op, cell) "x = input [5] {3, 1, 3, 2, 3}\ng = const [] {2}\nr = " op " x" CELL(cell)
#define POOL(cell)                                                                                 \
    "x = input [1,1,4] {5, 5, 1, 2}\ng = const [1,1,2] {2, 3}\n"                                   \
    "r = max_pool x window=[2] stride=[2]" CELL(cell)
    static const edge samples[] = {
        {ANY, LINE("reduce_max", 0), "2", "2.000001"},
        {ANY, LINE("reduce_max", 4), "0", "-1e-9"},
        {ANY, LINE("reduce_max", 3), "0", "1e-9"},
        {ANY, LINE("reduce_min", 1), "2", "1.99999"},
        {ANY, POOL(1), "2", "3"},
        {ANY, POOL(3), "3", "0"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void a_backward_step_has_the_liberties_of_three_ops(void **state) {
#define SUMMED                                                                                     \
    "x = input [] {1}\ng = const [3] {1e8, 1, -1e8}\nr = broadcast_to x shape=[3]" CELL(0)
    static const edge samples[] = {
        {ANY, SUMMED, "1", "0"},
        {"allow any-order reduce_sum", SUMMED, "0", "100"},
        {"allow any-order broadcast_to", SUMMED, "0", "100"},
        {"allow any-order gradient", SUMMED, "0", "100"},
        {"bound gradient ulp=1", AT("4", "r = log x"), "0.50000006", "0.5000001"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void a_rewritten_gradient_stays_sharp(void **state) {
#define SHUT(cell)                                                                                 \
    "x = input [2,1] {0, 0}\nk = param [2,1] {1, 2}\nv = param [2,1] {1, 3}\n"                     \
    "m = const bool[2,2] {0, 0, 1, 1}\ng = const [2,1] {1, 1}\n"                                   \
    "r = attention x k v m safe=1" CELL(cell)
    static const edge samples[] = {
        {REWRITTEN, AT("-3", "r = pow x g"), "-12.000002", "-12.0001"},
        {REWRITTEN, AT("200", "r = elu x"), "2", "nan"},
        {REWRITTEN, AT("200", "r = softplus x"), "2", "nan"},
        {REWRITTEN "\nbound attention ulp=4", SHUT(0), "0", "nan"},
        {REWRITTEN "\nbound attention ulp=4", SHUT(1), "0.5000001", "0.5001"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void a_kernel_may_have_its_own_sums_and_places(void **state) {
#define DEPTHWISE                                                                                  \
    "x = input [1,1,3] {1, 1, 1}\nw = param [1,1,2] {0.1, 0.7}\ng = const [1,1,2] {0.3, 0.9}\n"    \
    "r = conv x w" CELL(1)
#define SHRUNK                                                                                     \
    "x = input [1,1,40] iota\ng = const [1,1,3] {1, 1, 3}\n"                                       \
    "r = resize x sizes=[3] linear=1" CELL(33)
#define THRICE                                                                                     \
    "x = input f16[1] {1}\nr = concat x x x axis=0\ng = const f16[3] {0.1, 0.1, 1}\nd = gradient " \
    "x r g\ns = reshape d shape=[]\ny = cast s type=f32"
#define HALVES                                                                                     \
    "x = input f16[] {7}\nk = const f16[] {1}\ng = const f16[] {10}\nr = div k x\n"                \
    "d = gradient x r g\ny = cast d type=f32"
    static const edge samples[] = {
        {REWRITTEN, DEPTHWISE, "0.30000004", "0.30001"},
        {REWRITTEN, SHRUNK, "2.5", "2.49999"},
        {REWRITTEN "\nbound resize ulp=1", SHRUNK, "2.49999", "2.499"},
        {REWRITTEN, THRICE, "1.2001953", "1.1992188"},
        {"allow any-order gradient", THRICE, "1.1992188", "1.1972656"},
        {REWRITTEN, HALVES, "-0.20410156", "-0.20397949"},
        {"allow narrow-backward div", HALVES, "-0.20397949", "-0.203125"},
        {"allow narrow-backward mul", HALVES, "-0.20410156", "-0.20397949"},
    };
    check_edges(samples, COUNT_OF(samples));
}

/* The slope of the root is infinite at 0, and the choice drops it. */
static void only_a_written_choice_must_drop_a_nan(void **state) {
#define ROOT(choice) AT("-1", "z = const [] {0}\n" choice "\nr = sqrt a")
    verdict chosen = verdict_on(REWRITTEN, ROOT("b = less z x\na = where b x z"), "nan");
    assert_int_equal(chosen.outcome, OUTCOME_FAILED_EXPECT);
    assert_int_equal(verdict_on(REWRITTEN, ROOT("a = max x z"), "nan").outcome, OUTCOME_UNJUDGED);
    assert_int_equal(verdict_on(ANY, ROOT("a = max x z"), "nan").outcome, OUTCOME_FAILED_EXPECT);
}

static void a_narrow_backward_pass_may_overflow_early(void **state) {
#define ROOTED(x)                                                                                  \
    "x = input f16[] {" x                                                                          \
    "}\ng = const f16[] {0.01}\nr = rsqrt x\nd = gradient x r g\ny = cast d type=f32"
    static const char terms[] = REWRITTEN "\nallow narrow-backward rsqrt";
    assert_int_equal(verdict_on(terms, ROOTED("0.0004"), "-inf").outcome, OUTCOME_UNJUDGED);
    assert_int_equal(verdict_on(terms, ROOTED("0.004"), "-inf").outcome, OUTCOME_FAILED_EXPECT);
    assert_int_equal(verdict_on(REWRITTEN, ROOTED("0.0004"), "-inf").outcome,
                     OUTCOME_FAILED_EXPECT);
}

/* At 10,000 the slope is 8.4 of f16's least subnormal, and at 100 it is a normal number. */
static void a_narrow_backward_pass_may_underflow_early(void **state) {
#define SCALED(x)                                                                                  \
    "x = input f16[] {" x                                                                          \
    "}\ng = const f16[] {3000}\nr = rsqrt x\nd = gradient x r g\ny = cast d type=f32"
    static const char terms[] = REWRITTEN "\nallow narrow-backward rsqrt";
    static const edge edges[] = {{terms, SCALED("10000"), "-0.0014305115", "-0.0012"},
                                 {terms, SCALED("100"), "-1.5", "-1.48"}};
    check_edges(edges, sizeof edges / sizeof *edges);
    assert_int_equal(verdict_on(REWRITTEN, SCALED("10000"), "-0.0014305115").outcome,
                     OUTCOME_FAILED_EXPECT);
}

static float skew;

/* The reference's results, with the largest cell of the first output off by `skew` of itself. */
static backend_status run_skewed(const void *program, const backend_request *request,
                                 ls_error *error) {
    backend_status status = ref_backend.run(program, request, error);
    ls_tensor *output = request->outputs[0];
    float *largest = output->cells;
    for (float *cell = output->cells; cell < output->cells + output->count; cell++)
        largest = fabsf(*cell) > fabsf(*largest) ? cell : largest;
    *largest = (float)ls_ref_round(output->shape.type, *largest * (1 + skew));
    return status;
}

static void the_spread_judges_a_network_with_kinks(void **state) {
#define NETWORK(type, choice)                                                                      \
    "lockstep 6\nx = input " type "[24,96] uniform 1\nu = param " type "[96,160] uniform 2\n"      \
    "v = param " type "[160,32] uniform 3\ng = param " type "[24,32] uniform 4\n"                  \
    "n = layer_norm x\nh = matmul n u\nz = const " type "[] {0}\n" choice "\ny = matmul a v\n"     \
    "dx = gradient x y g\ndu = gradient u y g\noutput dx du"
    static const struct {
        const char *text;
        float noticed;
    } samples[] = {
        {NETWORK("f32", "a = relu h"), 1e-4F},
        {NETWORK("f32", "b = less z h\na = where b h z"), 1e-4F},
        {NETWORK("f32", "m = reduce_max h axes=[1] keep=1\na = sub h m"), 1e-4F},
        {NETWORK("f16", "a = silu h"), 0.02F},
        {NETWORK("bf16", "a = silu h"), 0.16F},
    };
    check_terms terms = terms_of("allow real-algebra\nallow any-order\nbound layer_norm ulp=2");
    backend skewed = ref_backend;
    skewed.run = run_skewed;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        skew = 0;
        verdict v = verdict_escalated(samples[i].text, &skewed, &terms, ESCALATE_AS_NEEDED);
        assert_int_equal(v.outcome, OUTCOME_OK);
        assert_true(v.unjudged_cells < v.judged_cells / 1000);
        skew = samples[i].noticed;
        v = verdict_escalated(samples[i].text, &skewed, &terms, ESCALATE_AS_NEEDED);
        assert_int_equal(v.outcome, OUTCOME_DIVERGENCE);
    }
}

static void a_softmax_and_its_product_may_be_a_flash_kernel(void **state) {
#define FLASH                                                                                      \
    "allow any-order arithmetic\nallow real-algebra arithmetic gradient\nbound softmax ulp=4"
#define MASKED(scores, values)                                                                     \
    "x = input [1,2] {" scores "}\nv = param " values "\nm = const bool[] {1}\n"                   \
    "z = const [] {0}\ns = softmax x axis=1\np = where m s z\nr = matmul p v\n"
#define FIRST "f = flatten r\nc = const i64[] {0}\ny = gather f c axis=0"
#define OF_V                                                                                       \
    "g = const [1,1] {1}\nd = gradient v r g\nf = flatten d\nc = const i64[] {0}\n"                \
    "y = gather f c axis=0"
    static const edge samples[] = {
        // The weights come from a logarithm near 8192, which is rounded to a thousandth.
        {FLASH, MASKED("8192, 8185", "[2,1] {1, 2}") OF_V, "1", "0.995"},
        {FLASH, MASKED("8, 1", "[2,1] {1, 2}") OF_V, "0.99909", "0.9991"},
        {FLASH, MASKED("8192, 8185", "[2,1] {1, 0}") FIRST, "0.99909", "0.9991"},
        // The mean comes from the rounded result, though the products with v cancel exactly.
        {FLASH, MASKED("10, 0", "[2,2] {64, -64, 0, 1}") "g = const [1,2] {1, 1}" CELL(0),
         "-4.2e-5", "1e-4"},
        {FLASH, MASKED("0, 0", "[2,1] {1e38, 1e38}") FIRST, "1e38", "inf"},
    };
    check_edges(samples, COUNT_OF(samples));
    assert_int_not_equal(
        verdict_on(FLASH, MASKED("0, 0", "[2,1] {2e38, 2e38}") FIRST, "inf").outcome,
        OUTCOME_DIVERGENCE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_subgradient_is_right_at_a_kink),
        cmocka_unit_test(a_kink_that_is_not_near_costs_nothing),
        cmocka_unit_test(only_the_terms_that_tie_share_a_maximum),
        cmocka_unit_test(a_backward_step_has_the_liberties_of_three_ops),
        cmocka_unit_test(a_rewritten_gradient_stays_sharp),
        cmocka_unit_test(a_kernel_may_have_its_own_sums_and_places),
        cmocka_unit_test(only_a_written_choice_must_drop_a_nan),
        cmocka_unit_test(a_narrow_backward_pass_may_overflow_early),
        cmocka_unit_test(a_narrow_backward_pass_may_underflow_early),
        cmocka_unit_test(a_softmax_and_its_product_may_be_a_flash_kernel),
        cmocka_unit_test(the_spread_judges_a_network_with_kinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
