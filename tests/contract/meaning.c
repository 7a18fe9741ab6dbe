/* What each statement of a contract allows, and no more. A pinned word is judged as a backend's is.
 */
#include "tests/support/edges.h"

#define OF(word) "x = input [] {" word "}\n"
#define WITH(word) "b = param [] {" word "}\n"
#define WILD OF("1e30") "s = mul x x\nm = mul s x\n"
#define SUM(shape, data) "x = input " shape " " data "\ny = reduce_sum x"
#define FIRST_OF(op, data)                                                                         \
    "x = input [2] " data "\np = " op " x axis=0\ns = slice p axis=0 stop=1\ny = reshape s "       \
    "shape=[]"

static void each_liberty_has_its_edge(void **state) {
    static const edge samples[] = {
        {"allow any-nan", OF("-1") "y = log x", "0xffa00001", "-inf"},
        {"allow any-nan", OF("-1") "y = log x", "-nan", "0x7fa0dead"},
        {"allow any-nan pow", OF("0x7fa00000") WITH("0") "y = pow x b", "nan", "0"},
        {"allow any-nan pow", OF("1") WITH("0x7fa00000") "y = pow x b", "nan", "0"},
        {"allow any-nan pow", OF("nan") WITH("0") "y = pow x b", "1", "nan"},
        {"allow zero-sign max", OF("0") WITH("-0") "y = max x b", "-0", "-1e-45"},
        {"allow zero-sign max", OF("0") WITH("-0") "m = max x b\nc = const [] {1}\ny = div c m",
         "-inf", "nan"},
        {"allow flush-subnormals", OF("1e-45") "y = log x", "-inf", "-103"},
        {"allow flush-subnormals", OF("-1e-20") WITH("1e-20") "y = mul x b", "-0", "0"},
        {"allow fma", OF("0x1.001p0") WITH("-0x1.002p0") "m = mul x x\ny = add m b", "0x1p-24",
         "0x1.000002p-24"},
        {"allow fma", OF("1e30") WITH("-inf") "m = mul x x\ny = add m b", "-inf", "inf"},
        {"allow real-algebra",
         "x = input [2,6] cycle {0}\np = softmax x axis=1\ns = sum p\nb = param [] {1e38}\n"
         "q = div b s\ny = relu q",
         "inf", "-1"},
        {"allow reciprocal", OF("5") WITH("3") "y = div x b", "1.6666667", "1.6666665"},
        {"allow any-order", SUM("[3]", "{16777216, 1, 1}"), "16777216", "16777212"},
        {"allow any-order", SUM("[3]", "{3e38, 3e38, -3e38}"), "inf", "nan"},
        {"allow any-order", SUM("[2]", "{-0, -0}"), "-0", "1e-45"},
        // Every order is exact, so a dropped term shows however many there are.
        {"allow any-order", SUM("[65536]", "cycle {3, -1, 2, 4}"), "131072", "131071.99"},
        {"bound exp ulp=2", OF("1") "y = exp x", "0x402df856", "0x402df857"},
        {"bound exp ulp=2", OF("-200") "y = exp x", "3e-45", "-0"},
        {"bound exp ulp=4", OF("100") "y = exp x", "inf", "3.4028235e38"},
        {"bound tanh absolute=1e-7", OF("1e-9") "y = tanh x", "9e-8", "1.1e-7"},
        {"bound softmax ulp=2", FIRST_OF("softmax", "{1, 1}"), "0.5000004", "0.500002"},
        {"bound softmax ulp=2", FIRST_OF("softmax", "{-inf, 1}"), "0", "nan"},
        {"bound log_softmax ulp=2", FIRST_OF("log_softmax", "{-200, 0}"), "-200.00002", "-inf"},
        {"allow real-algebra", OF("1") WITH("1e8") "s = add x b\ny = sub s b", "1", "100"},
        {"allow real-algebra", "x = input [0] {}\nn = neg x\ny = reduce_mean n", "nan", "-inf"},
        {"allow real-algebra", OF("3") "e = exp x\ny = log e", "3.0000002", "3.00001"},
        {"allow real-algebra", OF("3") WITH("20") "a = neg x\ny = pow a b", "3.48679e9",
         "3.4869e9"},
        {"allow flush-subnormals", OF("0") WITH("1e-45") "y = pow x b", "1", "1.0000001"},
        {"bound pow ulp=1", OF("-2") WITH("3") "y = pow x b", "-8.000001", "8"},
        // A liberty reaches the ops that it names, and a bare one reaches all.
        {"allow zero-sign", OF("-0") "y = reshape x shape=[]", "0", "1e-45"},
        {"allow zero-sign max", OF("-0") "y = reshape x shape=[]", "-0", "0"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void no_result_leaves_its_range(void **state) {
    static const edge samples[] = {
        // No bound takes a result across zero, or out of its function's range.
        {"bound tanh absolute=1e-7", OF("1e-9") "y = tanh x", "0", "-1e-9"},
        {"bound tanh absolute=1e-7", OF("-1e-9") "y = tanh x", "-0", "1e-9"},
        {"bound tanh ulp=8", OF("-9") "y = tanh x", "-1", "-1.0000001"},
        {"bound erf ulp=8", OF("4") "y = erf x", "1", "1.0000001"},
        {"bound sin ulp=8", OF("-1.5707964") "y = sin x", "-1", "-1.0000001"},
        {"bound cos absolute=1e-6", OF("1.5707964") "y = cos x", "-0", "1e-9"},
        {"bound pow absolute=1e-7", OF("-1e-9") WITH("2") "y = pow x b", "0", "-1e-9"},
        {"bound sigmoid ulp=8", OF("17") "y = sigmoid x", "1", "1.0000001"},
        {"bound sigmoid absolute=1e-7", OF("-30") "y = sigmoid x", "0", "-1e-9"},
        {"bound exp absolute=1e-7", OF("-30") "y = exp x", "0", "-0"},
        {"bound log absolute=1e-6", OF("1.0000001") "y = log x", "0", "-1e-9"},
        {"bound sqrt absolute=1e-7", OF("0") "y = sqrt x", "1e-8", "-1e-9"},
        {"bound relu absolute=1e-7", OF("-1") "y = relu x", "1e-8", "-1e-9"},
        {"allow flush-subnormals", OF("-1e-40") "y = relu x", "-1e-40", "-2e-40"},
        {"bound softmax ulp=4", FIRST_OF("softmax", "{30, 0}"), "1", "1.0000001"},
        {"bound softmax absolute=1e-7", FIRST_OF("softmax", "{0, 30}"), "0", "-1e-9"},
        {"bound log_softmax ulp=4", FIRST_OF("log_softmax", "{30, 0}"), "-1e-7", "1e-9"},
        // The sign of a sum that cancels is its error's to choose.
        {"bound add absolute=1e-6", OF("1") WITH("-1") "y = add x b", "-9e-7", "-2e-6"},
        // Nor does an operand that may be anything.
        {"allow real-algebra", WILD "y = relu m", "7", "-5"},
        {"allow real-algebra", WILD "y = abs m", "7", "-5"},
        {"allow real-algebra", WILD "y = exp m", "7", "-0"},
        {"allow real-algebra", WILD "y = sqrt m", "7", "-5"},
        {"allow real-algebra", WILD "y = sigmoid m", "0.5", "1.0000001"},
        {"allow real-algebra", WILD "y = tanh m", "-0.5", "-1.0000001"},
        {"allow real-algebra", WILD WITH("3") "y = min m b", "-7", "4"},
        {"allow real-algebra",
         WILD "r = reshape m shape=[1]\np = softmax r axis=0\ny = reshape p shape=[]", "nan", "2"},
        {"allow real-algebra\nbound log_softmax ulp=4",
         WILD "r = reshape m shape=[1]\np = log_softmax r axis=0\ny = reshape p shape=[]", "nan",
         "2"},
    };
    check_edges(samples, COUNT_OF(samples));
}

static void an_overflow_in_a_rewritten_chain_is_unjudged(void **state) {
    verdict v = verdict_on("allow real-algebra", OF("1e30") "m = mul x x\ny = div m x", "1e30");
    assert_int_not_equal(verdict_status(&v), STATUS_FINDING);
    assert_int_equal(v.unjudged_cells, 1);
    assert_int_equal(verdict_on("allow real-algebra", OF("1e30") "y = mul x x", "1e30").outcome,
                     OUTCOME_FAILED_EXPECT);
}

static void an_underflow_is_unjudged_but_a_set_around_zero_is_not(void **state) {
    static const char terms[] = "allow real-algebra";
    assert_int_equal(
        verdict_on(terms, OF("1e-30") "m = mul x x\ny = div m x", "1e-30").unjudged_cells, 1);
    assert_int_equal(
        verdict_on(terms, OF("3") "d = sub x x\nm = mul d x\ny = mul m x", "1").outcome,
        OUTCOME_FAILED_EXPECT);
}

static void a_finding_says_what_would_excuse_it(void **state) {
    static const char *const samples[][3] = {
        {OF("0") WITH("-0") "y = max x b", "-0", "allow zero-sign max"},
        {OF("1e-45") "y = log x", "-inf", "allow flush-subnormals log"},
        {OF("nan") "r = reshape x shape=[]\nn = neg r\ny = exp n", "-nan", "allow any-nan exp"},
        {OF("-0") "y = reshape x shape=[]", "0", "allow zero-sign reshape"},
        {OF("5") WITH("3") "d = div x b\ny = abs d", "1.6666667", "allow reciprocal div"},
        {OF("0x1.001p0") WITH("-0x1.002p0") "m = mul x x\ny = add m b", "0x1p-24", "allow fma mul"},
        {OF("1") "y = exp x", "0x402df857", "bound exp ulp=3"},
        {OF("100") "e = exp x\ny = log e", "100", "allow real-algebra exp"},
        {OF("nan") "y = relu x", "0", ""},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        verdict v = verdict_on("", samples[i][0], samples[i][1]);
        check_terms wanted = terms_of(samples[i][2]);
        assert_int_equal(v.outcome, OUTCOME_FAILED_EXPECT);
        assert_memory_equal(&v.excuse, &wanted.liberties, sizeof v.excuse);
    }
}

static void a_file_reads_as_people_type_it(void **state) {
    static const char typed[] = "\xef\xbb\xbf# mine\r\n\r\nCONTRACT 1\r\n\tAllow Zero-Sign MAX, "
                                "min # why\r\nbound exp ULP = 2";
    contract terms;
    case_error error;
    check_terms clean = terms_of("allow zero-sign min max\nbound exp ulp=2\n");
    assert_true(contract_read(&terms, typed, strlen(typed), &error));
    assert_memory_equal(&terms, &clean.liberties, sizeof terms);

    static const char *const mistakes[][2] = {
        {"allow fma", "`contract 1`"},
        {"contract 6", "newer"},
        {"contract 1\nexclude nan relu", "`contract 2`"},
        {"contract 2\nexclude relu", "`nan` or `inf`"},
        {"contract 2\nexclude nan inf", "an op"},
        {"contract 2\nexclude nan input", "--values"},
        {"contract 1\nallow fast-math", "one of `any-nan`"},
        {"contract 1\nallow any-nan fma", "line of its own"},
        {"contract 1\nallow fma fft", "unknown op"},
        {"contract 1\nbound exp", "ulp=N"},
        {"contract 1\nbound ulp=1", "an op"},
        {"contract 1\nbound exp ulp=-1", "from 0"},
        {"contract 1\nbound exp absolute=inf", "finite"},
        {"contract 1\nbound slice ulp=1", "computes nothing"},
        {"contract 1\nbound exp ulp=1\nbound exp ulp=2", "already"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_false(contract_read(&terms, mistakes[i][0], strlen(mistakes[i][0]), &error));
        assert_contains(error.message, mistakes[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_liberty_has_its_edge),
        cmocka_unit_test(no_result_leaves_its_range),
        cmocka_unit_test(an_overflow_in_a_rewritten_chain_is_unjudged),
        cmocka_unit_test(an_underflow_is_unjudged_but_a_set_around_zero_is_not),
        cmocka_unit_test(a_finding_says_what_would_excuse_it),
        cmocka_unit_test(a_file_reads_as_people_type_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
