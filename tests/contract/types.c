/* What a contract allows for the types other than F32, from both sides. */
#include "tests/support/support.h"

#include "lib/ref/convert.h"
#include "oracle/contract/derive.h"
#include "oracle/contract/spread.h"
#include "oracle/support/files.h"

static check_terms terms_of(const char *statements) {
    check_terms terms = {0};
    case_error error;
    path text = path_of("contract %d\n%s", CONTRACT_FORMAT, statements);
    if (!contract_read(&terms.liberties, text.text, strlen(text.text), &error))
        fail_msg("%s", error.message);
    return terms;
}

/* The node `y` has one cell. `needed` is allowed only thanks to the contract, and `beyond` is not
 * allowed even so. */
typedef struct edge {
    const char *contract, *graph, *type, *needed, *beyond;
} edge;

static bool allows_cell(const edge *sample, const char *statements, const char *cell) {
    // With one liberty that matters nowhere, the check derives sets and does not compare bits.
    check_terms terms = terms_of(path_of("allow any-nan descend\n%s", statements).text);
    verdict v = verdict_under(
        path_of("lockstep 4\n%s\nexpect y %s[] {%s}", sample->graph, sample->type, cell).text,
        &ref_backend, &terms);
    if (v.outcome != OUTCOME_FAILED_EXPECT && v.outcome != OUTCOME_OK &&
        v.outcome != OUTCOME_UNJUDGED)
        fail_msg("%s: %s", sample->graph, v.message);
    return v.outcome != OUTCOME_FAILED_EXPECT;
}

#define X(type, cell) "x = input " type "[] {" cell "}\n"
#define B(type, cell) "b = param " type "[] {" cell "}\n"
#define SUM(type, count, cells) "x = input " type "[" count "] {" cells "}\ny = reduce_sum x"
#define DOT(left, a, right, b)                                                                     \
    "x = input " left "[2] {" a "}\nb = param " right "[2] {" b "}\ny = matmul x b"
/* The products cancel, but for the rounding of each to F32. */
#define SCALED_DOT                                                                                 \
    "x = input [2] {3, -7}\nq = param i8[2] {7, 3}\ns = param [] {0.0014}\n"                       \
    "w = dequantize q s\ny = matmul x w"
#define QUANTISED(cell)                                                                            \
    X("f32", cell) B("f32", "0.5") "z = param u8[] {128}\ny = quantize x b z type=u8"
/* The products cancel, but for the rounding of each weight times the scale. */
#define FOLDED(source, scale)                                                                      \
    "x = input f16[2] {3, -7}\nw = " source " f16[2] {7, 3}\ns = const f16[] {" scale "}\n"        \
    "d = matmul x w\ny = mul d s"
/* 2048 + 1 is no f16. */
#define TWO_BIASES                                                                                 \
    "x = input f16[1,1] {-1}\nw = const f16[1,1] {2048}\nb = const f16[1] {2048}\n"                \
    "c = const f16[] {1}\nd = linear x w b\ns = add d c\ny = reshape s shape=[]"
/* An eps of 1e-5 is 1.0014e-5 in f16. */
#define FOLDED_NORM(source)                                                                        \
    X("f16", "1")                                                                                  \
    "a = " source " f16[1,1] {1}\nw = const f16[1,1] {2}\nm = const f16[1] {1}\n"                  \
    "v = const f16[1] {0}\nd = matmul a w\nn = batch_norm d m v\ny = reshape n shape=[]"
/* The scores are 1 and 2 above the mask, and f16 has steps of 8 at 10,000. */
#define MASKED(mask)                                                                               \
    "q = input f16[1,1] {1}\nk = param f16[2,1] {1, 2}\nm = param f16[1,2] {" mask "}\n"           \
    "a = attention q k k m\ny = reshape a shape=[]"
#define NARROW_SCORES "bound attention ulp=1\nallow narrow-scores attention"

static const edge edges[] = {
    {"allow extra-precision add", X("f16", "2048") B("f16", "1") "s = add x b\ny = sub s x", "f16",
     "1", "2"},
    {"allow extra-precision mul", X("f16", "256") "s = mul x x\ny = div s x", "f16", "256",
     "255.875"},
    {"allow extra-precision cast", X("f32", "1.001") "h = cast x type=bf16\ny = cast h type=f32",
     "f32", "1.001", "1.0010002"},
    {"allow real-algebra add sub", X("f16", "2048") B("f16", "0.5") "s = add x b\ny = sub s x",
     "f16", "0.5", "0.51"},
    {"allow real-algebra add sub for f16",
     X("f16", "2048") B("f16", "1") "s = add x b\ny = sub s x", "f16", "2", "32"},
    {"allow double-rounding cast", X("i32", "16842753") "y = cast x type=bf16", "bf16", "16777216",
     "17039360"},
    {"allow double-rounding sigmoid", X("f16", "0x1.8p-9") "y = sigmoid x", "f16", "0x1.008p-1",
     "0.5"},
    {"allow saturate cast", X("f32", "1000") "y = cast x type=f8e4m3", "f8e4m3", "448", "416"},
    {"allow saturate add for f16", X("f16", "-60000") "y = add x x", "f16", "-65504", "-65472"},
    {"allow saturate add", X("i8", "-100") "y = add x x", "i8", "-128", "57"},
    {"allow saturate add", X("i8", "100") "y = add x x", "i8", "127", "0"},
    {"allow saturate cast", X("i32", "300") "y = cast x type=u8", "u8", "255", "254"},
    {"allow extra-precision dequantize",
     X("i8", "3") B("f16", "0x1.004p0") "w = dequantize x b\nc = const f16[] {3}\ny = sub w c",
     "f16", "0x1.8p-9", "0x1p-10"},
    {"allow any-order dequantize", SCALED_DOT, "f32", "0", "1e-7"},
    {"allow saturate matmul", DOT("u8", "255, 255", "i8", "127, 127"), "i32", "32767", "32765"},
    {"allow undefined-cast cast", X("f32", "256") "c = cast x type=u8\ny = cast c type=i32", "i32",
     "0", "-1"},
    {"allow flush-subnormals mul for f16", X("f16", "0x0200") B("f16", "1024") "y = mul x b", "f16",
     "0", "-0"},
    {"allow flush-subnormals cast for f16", X("f32", "3e-5") "y = cast x type=f16", "f16", "0",
     "3.01e-5"},
    {"allow flush-subnormals cast for f16", X("f16", "0x0001") "y = cast x type=f32", "f32", "0",
     "1e-7"},
    {"allow flush-subnormals less",
     X("f32", "0") B("f32", "1e-40") "c = less x b\no = const [] {5}\ny = where c o x", "f32", "0",
     "6"},
    {"allow reciprocal div", X("f16", "5") B("f16", "3") "y = div x b", "f16", "1.666", "1.665"},
    {"allow reciprocal quantize", X("f32", "143.5") B("f32", "41") "y = quantize x b type=i8", "i8",
     "3", "5"},
    {"allow tf32-operands matmul", DOT("f32", "0x1.001p0, 0", "f32", "1, 0"), "f32", "1",
     "0x1.ffcp-1"},
    {"allow bf16-operands matmul", DOT("f32", "0x1.001p0, 0", "f32", "1, 0"), "f32", "0x1.02p0",
     "0x1.04p0"},
    {"allow bf16-factors mul", X("f32", "0x1.00fp0") B("f32", "3") "y = mul x b", "f32", "3",
     "2.998"},
    {"allow f16-factors mul", X("f32", "2e-8") B("f32", "1000") "y = mul x b", "f32", "0", "6e-4"},
    {"allow f16-factors matmul", DOT("f32", "70000, 0", "f32", "0.5, 0"), "f32", "inf"},
    // Of (x . b) * c, a kernel may store b * c.
    {"allow bf16-factors matmul",
     "x = input [2] {1, -1}\nb = param [2] {1, 1}\nc = param [] {3}\n"
     "d = matmul x b\ny = mul d c",
     "f32", "0.04", "0.05"},
    {"allow f16-accumulator reduce_sum", SUM("f16", "3", "2048, 1, -2048"), "f16", "0", "8"},
    {"allow f16-accumulator reduce_sum", SUM("bf16", "3", "65536, 1, -32768"), "bf16", "inf",
     "nan"},
    {"allow bf16-accumulator matmul for bf16", DOT("bf16", "17, 1", "bf16", "17, -288"), "bf16",
     "0", "8"},
    {"allow folded-constants matmul mul", FOLDED("const", "0.3"), "f16", "0.005", "0.007"},
    {"allow folded-constants matmul mul", FOLDED("const", "10000"), "f16", "nan"},
    {"allow folded-constants linear add", TWO_BIASES, "f16", "0", "-2"},
    {"allow folded-constants matmul batch_norm", FOLDED_NORM("param"), "f16", "316", "313"},
    {"allow folded-constants matmul batch_norm", FOLDED_NORM("const"), "f16", "316", "313"},
    {NARROW_SCORES, MASKED("-10000, -10000"), "f16", "1.5", "2.01"},
    {"bound exp ulp=1 for bf16", X("bf16", "1") "y = exp x", "bf16", "2.703125", "2.6875"},
    {"bound exp ulp=8192", X("f16", "1") "y = exp x", "f16", "2.7168", "2.7148"},
    {"bound silu ulp=1 for f16", X("f16", "20") "y = silu x", "f16", "20.015625", "20.03125"},
};

static void each_liberty_has_its_edge(void **state) {
    for (const edge *sample = edges; sample < edges + COUNT_OF(edges); sample++) {
        if (!allows_cell(sample, sample->contract, sample->needed))
            fail_msg("`%s` refuses %s", sample->contract, sample->needed);
        if (allows_cell(sample, "", sample->needed))
            fail_msg("%s is allowed without `%s`", sample->needed, sample->contract);
        if (sample->beyond && allows_cell(sample, sample->contract, sample->beyond))
            fail_msg("`%s` allows %s", sample->contract, sample->beyond);
    }
}

static void a_line_reaches_no_further_than_it_says(void **state) {
    static const edge samples[] = {
        {"allow flush-subnormals", X("f16", "0x0001") "y = add x x", "f16", .beyond = "0"},
        {"allow saturate for bf16", X("f16", "60000") "y = add x x", "f16", .beyond = "65504"},
        {"allow saturate", X("f16", "3") "y = add x x", "f16", .beyond = "65504"},
        {"allow saturate", DOT("u8", "128, 128", "i8", "127, 127"), "i32", .beyond = "32511"},
        {"allow undefined-cast", X("f32", "255.9") "y = cast x type=u8", "u8", .beyond = "0"},
        {"allow extra-precision", X("f32", "1.00391") "y = cast x type=bf16", "bf16",
         .beyond = "1"},
        {"allow f16-accumulator", SUM("f16", "3", "512, 1, -512"), "f16", .beyond = "0"},
        {"allow bf16-factors", DOT("f32", "1, -1", "f32", "1, 1"), "f32", .beyond = "0.001"},
        {"allow bf16-factors", X("f32", "0x1.00fp0") "y = add x x", "f32", .beyond = "2"},
        {"allow bf16-factors", X("i64", "257") "p = cast x type=f32\nf = const [] {3}\ny = mul p f",
         "f32", .beyond = "768"},
        {"allow f16-factors", X("f32", "70000") B("f32", "0.5") "y = mul x b", "f32",
         .beyond = "inf"},
        {"allow folded-constants", FOLDED("param", "0.3"), "f16", .beyond = "0.005"},
        {"allow folded-constants mul", FOLDED("const", "0.3"), "f16", .beyond = "0.005"},
        {"allow folded-constants matmul", FOLDED("const", "0.3"), "f16", .beyond = "0.005"},
        {"bound attention ulp=1", MASKED("-10000, -10000"), "f16", .beyond = "1.5"},
        {NARROW_SCORES, MASKED("0, 0"), "f16", .beyond = "1.728"},
        {NARROW_SCORES, MASKED("0, -65504"), "f16", .beyond = "1.001"},
        {"allow any-order", SUM("bf16", "3", "512, 1, -512"), "bf16", .beyond = "0"},
        {"bound exp ulp=4", X("bf16", "1") "y = exp x", "bf16", .beyond = "2.703125"},
        {"bound sigmoid ulp=4 for f16", X("f16", "20") "y = sigmoid x", "f16", .beyond = "1.001"},
        {"allow real-algebra", QUANTISED("3.1"), "u8", .beyond = "133"},
        {"allow real-algebra", QUANTISED("-3.1"), "u8", .beyond = "121"},
        {"allow any-order", X("i8", "3") B("f32", "0.1") "y = dequantize x b", "f32",
         .beyond = "0.29999998"},
        {"allow zero-sign", X("i8", "0") "y = neg x", "i8", .beyond = "1"},
    };
    for (const edge *sample = samples; sample < samples + COUNT_OF(samples); sample++)
        if (allows_cell(sample, sample->contract, sample->beyond))
            fail_msg("`%s` allows %s", sample->contract, sample->beyond);
}

/* gelu(0.1044921875 + 1.2109375) is 1.1875 in bf16, and 1.1953125 if the sum is not rounded. All
 * eight noisy runs may give the first. */
static void a_narrow_spread_is_never_below_the_cells_own_rounding(void **state) {
    allowed set = within_spread(LS_BF16, EVERYTHING, 1.1875F, 1e-10F);
    assert_true(allows(LS_BF16, set, 1.1953125F));
    assert_false(allows(LS_BF16, set, 1.2109375F));
    assert_false(allows(LS_BF16, within_spread(LS_BF16, EVERYTHING, 1.1875F, 0), 1.1953125F));
}

/* Rounds each product and each sum, and joins random pairs. */
static float narrow_dot(dice *d, ls_type accumulator, const ls_tensor *a, const ls_tensor *b) {
    float terms[64] = {0};
    size_t count = (size_t)a->count;
    for (size_t i = 0; i < count; i++)
        terms[i] = ls_ref_round(accumulator, (double)a->cells[i] * b->cells[i]);
    for (bool is_chain = chance(d, 50); count > 1; count--) {
        float *into = &terms[is_chain ? 0 : random_index(d, count - 1)];
        *into = ls_ref_round(accumulator, (double)*into + terms[count - 1]);
    }
    return terms[0];
}

static void any_sum_in_a_narrow_accumulator_is_allowed(void **state) {
    static const char *const data[] = {"bits", "uniform", "range=[0,300] uniform",
                                       "range=[-0.001,0.001] uniform"};
    FOR_SEEDS(d, 4000) {
        ls_type type = chance(&d, 50) ? LS_F16 : LS_BF16;
        ls_type accumulator = chance(&d, 50) ? LS_F16 : LS_BF16;
        const char *name = ls_types[type].name;
        const char *recipe = data[random_index(&d, COUNT_OF(data))];
        int count = (int)random_between(&d, 1, d.seed % 2 ? 4 : 64);
        path text =
            path_of("lockstep 4\nx = input %s[%d] %s %d\nw = param %s[%d] %s 0\ny = matmul x w",
                    name, count, recipe, (int)d.seed, name, count, recipe);
        check_terms terms = terms_of(
            path_of("allow any-nan\nallow fma\nallow %s-accumulator", ls_types[accumulator].name)
                .text);
        test_case *c = parse(text.text);
        check_options options = {&ref_backend, .terms = &terms};
        trial t;
        verdict v;
        assert_true(trial_open(&t, c, &options, &v) && trial_denote(&t, 0, &v));
        float sum = ls_ref_round(type, narrow_dot(&d, accumulator, t.values[0], t.values[1]));
        if (!allows(type, t.allowed.sets[2][0], sum))
            fail_msg("%a in %s is refused for\n%s", sum, ls_types[accumulator].name, text.text);
        trial_close(&t);
        case_free(c);
    }
}

static void mistakes_are_named(void **state) {
    static const char *const mistakes[][2] = {
        {"contract 3\nallow f16-factors", "`contract 4`"},
        {"contract 4\nallow narrow-scores", "`contract 5`"},
        {"contract 2\nallow saturate", "`contract 3`"},
        {"contract 2\nallow fma mul for f16", "`contract 3`"},
        {"contract 3\nallow fma for f64", "no type `f64`"},
        {"contract 3\nallow fma for", "a type"},
        {"contract 3\nbound exp ulp=1 for i8", "narrow float only"},
        {"contract 3\nbound less ulp=1", "takes no bound"},
        {"contract 3\nbound exp ulp=1 for f16\nbound exp ulp=2 for BF16, F16", "already"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        contract terms;
        case_error error;
        assert_false(contract_read(&terms, mistakes[i][0], strlen(mistakes[i][0]), &error));
        assert_contains(error.message, mistakes[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_liberty_has_its_edge),
        cmocka_unit_test(a_line_reaches_no_further_than_it_says),
        cmocka_unit_test(a_narrow_spread_is_never_below_the_cells_own_rounding),
        cmocka_unit_test(any_sum_in_a_narrow_accumulator_is_allowed),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
