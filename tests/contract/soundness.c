/* No false alarm and no blind spot: a backend that takes every liberty is never accused, and one
 * that goes beyond any of them is. */
#include "tests/support/support.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/targets/target.h"
#include "lib/ref/scalar.h"
#include "oracle/backends/liberal/liberal.h"
#include "oracle/case/file.h"
#include "oracle/check/model/estimate.h"
#include "oracle/contract/spread.h"
#include "oracle/contract/whole.h"
#include "oracle/support/files.h"
#include "oracle/support/median.h"

#include <stdlib.h>

enum {
    ROOM = 8192,
    PATIENCE = 200000,
};

static check_terms loose;

static int read_loose(void **state) {
    case_error error;
    size_t length;
    char *text =
        present(case_file_load(LOCKSTEP_SOURCE "/contracts/loose.contract", &length, &error));
    assert_true(contract_read(&loose.liberties, text, length, &error));
    free(text);
    return 0;
}

static bool raises_alarm(const char *text, const backend *b, const check_terms *terms) {
    verdict v = verdict_escalated(text, b, terms, ESCALATE_AS_NEEDED);
    return verdict_status(&v) == STATUS_FINDING;
}

static char last_case[ROOM + 1];

/* The seed of the first generated case that fails, or `count`. */
static uint64_t first_alarm(const backend *b, const check_terms *terms, op_set ops,
                            uint64_t count) {
    enum {
        TARGETS = 4
    };
    const fuzz_target *const targets[TARGETS] = {&bits_target, &folds_target, &graph_target,
                                                 &windows_target};
    for (uint64_t seed = 0; seed < count; seed++) {
        profile wanted = *targets[seed % TARGETS]->cases;
        wanted.excluded = ops_other_than(ops);
        if (!target_suits(targets[seed % TARGETS], wanted.excluded))
            continue;
        last_case[mutate(&wanted, seed, (bytes){0}, (bytes){0}, last_case, ROOM)] = '\0';
        if (raises_alarm(last_case, b, terms))
            return seed;
    }
    return count;
}

static void every_liberty_raises_no_alarm(void **state) {
    check_terms algebra = loose;
    algebra.liberties.ops[LIBERTY_ALGEBRA] = every_op();
    assert_int_equal(first_alarm(liberal_backend(""), &loose, every_op(), 2000), 2000);
    assert_int_equal(first_alarm(liberal_backend(""), &algebra, every_op(), 600), 600);
}

/* Small noise alone does not show how far each of these may move. */
static void the_spread_allows_for_jumps(void **state) {
    static const char *const graphs[] = {
        "x = input [16] cycle {6e-8}\nt = tanh x\ny = log t",
        "x = input [16] cycle {0}\nt = tanh x\nn = neg t\ny = relu n",
        "x = input [16] cycle {2e23}\ns = param [] {1e-45}\nm = mul s x\ny = relu_backward m x",
        "x = input bf16[16] cycle {1}\ne = exp x\ns = slice e axis=0\ny = sub s e",
        "x = input [16] cycle {6e-8}\nt = sin x\nk = const [] {1}\ny = div k t",
        "x = input [16] cycle {6e-8}\nt = erf x\nk = const [] {-1}\ny = pow t k",
        "x = input [16] cycle {6e-8}\nt = tanh x\na = abs t\ny = log a",
        "x = input [16] cycle {1e-40}\nk = const [] {0.01}\ny = pow x k",
        ("x = input f8e5m2[4096] uniform 1\na = exp x\nb = exp a\nc = exp b\nd = mul c c\n"
         "e = mul x d\nf = cast e type=f32\ny = exp f"),
    };
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        verdict v = verdict_escalated(path_of("lockstep 4\n%s", graphs[i]).text,
                                      liberal_backend(""), &loose, ESCALATE_ALWAYS);
        if (!verdict_is_harmless(&v))
            fail_msg("an alarm on\n%s", graphs[i]);
    }
}

enum {
    MOST_NODES = 16,
};

typedef struct spreads {
    ls_tensor *values[MOST_NODES], *sizes[MOST_NODES];
    size_t outputs[2]; /* The indices of the first output and the last. */
} spreads;

static spreads spreads_of(const char *graph) {
    test_case *c = parse(path_of("lockstep 4\n%s", graph).text);
    trial t;
    verdict v;
    assert_true(trial_open(&t, c, &(check_options){&ref_backend}, &v));
    assert_true(t.built.graph->node_count <= MOST_NODES);
    spreads all = {.outputs = {t.built.graph->index_of[c->outputs.items[0]],
                               t.built.graph->index_of[c->outputs.items[c->outputs.length - 1]]}};
    assert_true(spread_of_outputs(&(spread_job){&t.built, 0, &loose.liberties}, all.values,
                                  all.sizes, NULL));
    trial_close(&t);
    case_free(c);
    return all;
}

static void spreads_free(spreads *all) {
    for (int index = 0; index < MOST_NODES; index++) {
        ls_tensor_free(all->values[index]);
        ls_tensor_free(all->sizes[index]);
    }
}

enum {
    MANY_CELLS = 1 << 16,
};

/* Of the allowed sets of the only output. */
static void measure_widths(const trial *t, double *least, double *median) {
    const allowed *sets = t->allowed.sets[t->built.graph->index_of[t->built.c->outputs.items[0]]];
    double *widths = present(calloc(MANY_CELLS, sizeof *widths));
    for (size_t i = 0; i < MANY_CELLS; i++)
        widths[i] = sets[i].high - sets[i].low;
    *median = median_of(widths, MANY_CELLS);
    *least = widths[0];
    free(widths);
}

/* Each cell has two noises of one size, which by chance may nearly cancel in every run. */
static void a_closer_estimate_mends_unlucky_cells_and_is_no_wider(void **state) {
    test_case *c = parse(path_of("lockstep 4\na = input [%d,1] uniform 1\n"
                                 "b = param [%d,1] uniform 2\nk = const [] {100}\n"
                                 "p = add a k\nq = add b k\ny = sub p q\n",
                                 MANY_CELLS, MANY_CELLS)
                             .text);
    trial t;
    verdict v;
    check_options options = {&ref_backend, 1e9, .terms = &loose};
    assert_true(trial_open(&t, c, &options, &v));
    double least[2];
    double median[2];
    assert_true(trial_estimate(&t, 0, &v));
    measure_widths(&t, &least[0], &median[0]);
    assert_true(trial_estimate_closely(&t, 0, &v));
    measure_widths(&t, &least[1], &median[1]);
    assert_true(least[0] < median[0] / 8);
    assert_true(least[1] > median[1] / 4);
    assert_true(median[1] < 1.1 * median[0]);
    trial_close(&t);
    case_free(c);
}

/* `e` may be 4 ulp off, which near 2^24 is radians of an angle, and the parity of an exponent. */
static void the_spread_holds_each_result_of_a_large_noisy_operand(void **state) {
    static const struct {
        ls_op op;
        const char *text;
    } steps[] = {{LS_OP_SIN, "sin e"}, {LS_OP_COS, "cos e"}, {LS_OP_POW, "pow k e"}};
    for (size_t which = 0; which < COUNT_OF(steps); which++) {
        for (int middle = 12; middle <= 17; middle++) {
            spreads all = spreads_of(path_of("x = input [4096,1] uniform 1\nm = const [] {%d}\n"
                                             "k = const [] {-1}\ns = add x m\ne = exp s\n"
                                             "y = %s\noutput e y",
                                             middle, steps[which].text)
                                         .text);
            const ls_tensor *e = present(all.values[all.outputs[0]]);
            const float *y = all.values[all.outputs[1]]->cells;
            const float *sizes = all.sizes[all.outputs[1]]->cells;
            for (int64_t i = 0; i < e->count; i++) {
                allowed set = within_spread(LS_F32, EVERYTHING, y[i], sizes[i]);
                for (int ulp = -4; ulp <= 4; ulp++) {
                    float moved = ls_cell_of(ls_word_of(e->cells[i]) + (uint32_t)ulp);
                    ls_op op = steps[which].op;
                    assert_true(allows(
                        LS_F32, set, ls_ref_scalar(op, NULL, op == LS_OP_POW ? -1 : moved, moved)));
                }
            }
            spreads_free(&all);
        }
    }
}

/* An exact angle of any size, a noisy one of a rotary embedding's size, and the square of a zero
 * are no cliffs. */
static void the_spread_judges_angles_and_squares(void **state) {
    static const char *const graphs[] = {
        "x = input [16] cycle {1e30}\ny = sin x",
        "x = input [16] cycle {7.5}\ne = exp x\ny = cos e",
        "x = input [16] cycle {0, -3, 1e-40}\nt = tanh x\nk = const [] {2}\ny = pow t k",
    };
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        spreads all = spreads_of(graphs[i]);
        const ls_tensor *sizes = present(all.sizes[all.outputs[0]]);
        for (int64_t cell = 0; cell < sizes->count; cell++)
            assert_true(sizes->cells[cell] < 0.01F);
        spreads_free(&all);
    }
}

static void each_liberty_is_needed(void **state) {
    for (liberty which = 0; which <= LIBERTY_UNDEFINED_CAST; which++) {
        if (which == LIBERTY_ALGEBRA || which == LIBERTY_SATURATE)
            continue;
        check_terms less = loose;
        less.liberties.ops[which] = NO_OPS;
        // Only so that the rare integer which rounds otherwise in two steps comes sooner.
        op_set ops = which == LIBERTY_DOUBLE_ROUNDING ? only_op(LS_OP_CAST) : every_op();
        assert_true(first_alarm(liberal_backend(""), &less, ops, PATIENCE) < PATIENCE);
        assert_false(raises_alarm(last_case, liberal_backend(""), &loose));
    }
}

static void each_function_is_caught_just_past_its_bound(void **state) {
    static const ls_op ops[] = {LS_OP_ERF, LS_OP_SIN, LS_OP_COS, LS_OP_POW};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        assert_int_equal(first_alarm(liberal_backend(""), &loose, only_op(ops[i]), 200), 200);
        assert_true(first_alarm(liberal_backend("ulp"), &loose, only_op(ops[i]), 200) < 200);
    }
}

static void just_beyond_each_liberty_is_caught(void **state) {
    for (const excess_info *each = excesses; each->name; each++) {
        // Only so that the long sums come sooner.
        op_set ops = strcmp(each->name, "any-order") == 0 ? only_op(LS_OP_SUM) : every_op();
        if (first_alarm(liberal_backend(each->name), &loose, ops, PATIENCE) == PATIENCE)
            fail_msg("liberal:%s is not caught", each->name);
        if (raises_alarm(last_case, liberal_backend(""), &loose))
            fail_msg("what caught liberal:%s is a false alarm:\n%s", each->name, last_case);
    }
}

/* Under any part of a contract, the reference's own word must be among those allowed, and no
 * bound may be NaN. */
static void the_reference_is_always_allowed(void **state) {
    FOR_SEEDS(d, 5000) {
        contract terms = loose.liberties;
        for (liberty which = 0; which < LIBERTY_TOTAL; which++)
            terms.ops[which] = chance(&d, 50) ? every_op() : NO_OPS;
        FOR_EACH_TYPE (type)
            terms.typed_ops[type][LIBERTY_FLUSH] = chance(&d, 30) ? every_op() : NO_OPS;
        if (chance(&d, 50))
            memset(terms.bounds, 0, sizeof terms.bounds);
        char text[ROOM + 1];
        const fuzz_target *const targets[] = {&graph_target, &folds_target, &windows_target};
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
        profile wanted = *targets[d.seed % COUNT_OF(targets)]->cases;
        wanted.spoiled_percent = 0;
        text[mutate(&wanted, d.seed, (bytes){0}, (bytes){0}, text, ROOM)] = '\0';
        test_case *c = parse(text);
        trial t;
        verdict v;
        derivation made = {0};
        check_options options = {&ref_backend};
        assert_true(trial_open(&t, c, &options, &v));
        bool has_values = trial_denote(&t, 0, &v);
        assert_true(has_values ? derive(&made, &terms, t.built.graph, t.values)
                               : v.outcome == OUTCOME_DECLINED);
        for (size_t index = 0; has_values && index < t.built.graph->node_count; index++)
            for (int64_t i = 0;
                 t.values[index] && !is_judged_whole(&terms, t.built.graph->nodes[index].within) &&
                 i < t.values[index]->count;
                 i++)
                if (!allows(t.values[index]->shape.type, made.sets[index][i],
                            t.values[index]->cells[i]) ||
                    isunordered(made.sets[index][i].low, made.sets[index][i].high))
                    fail_msg("[%a, %a] lacks cell %d of node %d in\n%s", made.sets[index][i].low,
                             made.sets[index][i].high, (int)i, (int)t.built.graph->nodes[index].id,
                             text);
        derivation_free(&made);
        trial_close(&t);
        case_free(c);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_liberty_raises_no_alarm),
        cmocka_unit_test(the_spread_allows_for_jumps),
        cmocka_unit_test(the_spread_holds_each_result_of_a_large_noisy_operand),
        cmocka_unit_test(a_closer_estimate_mends_unlucky_cells_and_is_no_wider),
        cmocka_unit_test(the_spread_judges_angles_and_squares),
        cmocka_unit_test(each_liberty_is_needed),
        cmocka_unit_test(each_function_is_caught_just_past_its_bound),
        cmocka_unit_test(just_beyond_each_liberty_is_caught),
        cmocka_unit_test(the_reference_is_always_allowed),
    };
    return cmocka_run_group_tests(tests, read_loose, NULL);
}
