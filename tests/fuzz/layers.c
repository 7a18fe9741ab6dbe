/* The generator's layers: spoiled, large, mutated, and for a backend that has only some. */
#include "tests/fuzz/mutants.h"

#include "fuzz/generate/large.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/targets/target.h"
#include "lib/ir/schedule.h"

#include <stdlib.h>

static profile about(const profile *cases, ls_op op) {
    profile wanted = *cases;
    wanted.excluded = ops_other_than(only_op(op));
    wanted.most_ops = 1;
    return wanted;
}

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the table reads best in this order
typedef struct cause {
    ls_op op;
    const char *words; /* A part of the refusal's message. */
    int times;
} cause;

static void note_cause(const instance *built, void *context) {
    cause *wanted = context;
    if (built->c->expectation_count == 0)
        return;
    verdict v;
    check_case(built->c, &(check_options){.backend = &fast_backend, .max_memory = 0x1p30}, &v);
    assert_int_equal(v.outcome, OUTCOME_OK);
    assert_int_equal(v.refusal, built->c->expectations[0].refusal);

    // The verdict of an expected refusal has no message.
    test_case unexpected = *built->c;
    unexpected.expectation_count = 0;
    check_case(&unexpected, &(check_options){.backend = &fast_backend, .max_memory = 0x1p30}, &v);
    assert_int_equal(v.outcome, OUTCOME_REFUSED);
    wanted->times += strstr(v.message, wanted->words) != NULL;
}

static void both_runtimes_refuse_each_kind_of_spoiled_layer(void **state) {
    static const cause causes[] = {
        {LS_OP_GATHER, "is outside"},
        {LS_OP_GATHER, "must have the rank of x"},
        {LS_OP_SCATTER, "is outside"},
        {LS_OP_SCATTER, "but the updates are"},
        {LS_OP_CROSS_ENTROPY, "is outside"},
        {LS_OP_CROSS_ENTROPY, "and the target"},
        {LS_OP_WINDOWS, "the window spans"},
        {LS_OP_CONV, "the window spans"},
        {LS_OP_CONV, "groups does not fit the weight"},
        {LS_OP_CONV, "the bias is"},
        {LS_OP_CONV, "`output_pads` must be below"},
        {LS_OP_CONV, "`stride` holds 0"},
        {LS_OP_CONV, "`pads` has"},
        {LS_OP_MAX_POOL, "the window spans"},
        {LS_OP_MAX_POOL, "nothing but padding"},
        {LS_OP_AVG_POOL, "nothing but padding"},
        {LS_OP_PAD, "takes more than all"},
        {LS_OP_PAD, "only a pad of mode=constant"},
        {LS_OP_RESIZE, "`sizes` holds"},
        {LS_OP_GROUP_NORM, "equal groups"},
        {LS_OP_BATCH_NORM, "a cell for each of the"},
        {LS_OP_LAYER_NORM, "must broadcast to"},
        {LS_OP_ATTENTION, "key heads divides heads"},
        {LS_OP_ATTENTION, "the mask"},
        {LS_OP_ROPE, "must be even"},
        {LS_OP_UPDATE, "must broadcast to"},
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        cause seen = causes[i];
        profile wanted = about(graph_target.cases, seen.op);
        wanted.spoiled_percent = 100;
        for (uint64_t cases = 25; cases <= 6400 && seen.times == 0; cases *= 4)
            each_mutant(&wanted, cases, note_cause, &seen);
        if (seen.times == 0)
            fail_msg("no %s was refused with \"%s\"", ls_ops[seen.op].name, seen.words);
    }
}

/* Whether `fast` gives more than one thread a leaf of this many cells. */
static bool forks(const test_case *c, int64_t cells) {
    int64_t grain = c->settings[SETTING_GRAIN] ? c->settings[SETTING_GRAIN] : LS_DEFAULT_GRAIN;
    return c->settings[SETTING_THREADS] > 1 && cells > 2 * grain &&
           cells > INT64_C(2) * LS_DEFAULT_GRAIN;
}

/* Counts the large cases of one op whose last node `is_wanted`. No cells are made. */
static int count_among(uint64_t cases, ls_op op,
                       bool (*is_wanted)(const instance *built, const ls_node *node)) {
    profile wanted = about(&large_cases, op);
    wanted.large_work = 0x1p22;
    int count = 0;
    for (uint64_t seed = 0; seed < cases; seed++) {
        char *text = present(fresh_case(&wanted, seed));
        test_case *c = parse(text);
        instance built;
        assert_true(instance_open(&built, c));
        count += is_wanted(&built, ls_graph_node(built.graph, (int64_t)c->node_count - 1));
        instance_close(&built);
        case_free(c);
        free(text);
    }
    return count;
}

static int count_large(ls_op op, bool (*is_wanted)(const instance *built, const ls_node *node)) {
    return count_among(150, op, is_wanted);
}

static const ls_shape *parent_shape(const instance *built, const ls_node *node, size_t parent) {
    return ls_operand_shape(&(ls_node_in_graph){built->graph, node}, parent);
}

/* Its matmul has several panels of terms and of columns, and several tiles of rows. */
static bool is_tiled_conv(const instance *built, const ls_node *node) {
    const ls_shape *weight = parent_shape(built, node, 1);
    int64_t groups = node->attrs.of[LS_KEY_GROUPS].integer;
    return !node->attrs.of[LS_KEY_TRANSPOSED].integer && ls_count_from(weight, 1) > 128 &&
           weight->extents[0] > 16 * (groups > 1 ? groups : 1) &&
           ls_count_from(&node->shape, 2) > 64 &&
           forks(built->c, ls_shape_count(&node->shape) * ls_count_from(weight, 1) / 8);
}

static bool is_tiled_conv_of_many_outputs(const instance *built, const ls_node *node) {
    return is_tiled_conv(built, node) && node->attrs.of[LS_KEY_GROUPS].integer <= 1 &&
           node->shape.extents[1] > 192;
}

static bool has_forked_result(const instance *built, const ls_node *node) {
    return forks(built->c, ls_shape_count(&node->shape));
}

/* The last parent has several lines along the axis, and they are long. */
static bool has_forked_lines(const instance *built, const ls_node *node) {
    const ls_shape *shape = parent_shape(built, node, node->parents.length - 1);
    int64_t line =
        shape->extents[(node->attrs.of[LS_KEY_AXIS].integer + shape->rank) % shape->rank];
    return line > 16 && ls_shape_count(shape) > 2 * line && forks(built->c, ls_shape_count(shape));
}

static void large_layers_are_threaded_and_tiled(void **state) {
    assert_in_range(count_large(LS_OP_CONV, is_tiled_conv), 8, 150);
    assert_in_range(count_among(900, LS_OP_CONV, is_tiled_conv_of_many_outputs), 1, 900);
    assert_in_range(count_large(LS_OP_GATHER, has_forked_result), 15, 150);
    assert_in_range(count_large(LS_OP_SCATTER, has_forked_lines), 8, 150);
    assert_in_range(count_large(LS_OP_CUMSUM, has_forked_lines), 8, 150);
    assert_in_range(count_large(LS_OP_ARGMAX, has_forked_lines), 8, 150);
}

static bool lists_are_equal(ls_list a, ls_list b) {
    return a.length == b.length &&
           (a.length == 0 || memcmp(a.items, b.items, a.length * sizeof *a.items) == 0);
}

/* Whether the attribute is written in both nodes, with other values, or in just one. */
static bool differs_in(const case_node *a, const case_node *b, ls_key key) {
    if (ls_attrs_omit(&a->attrs, key) || ls_attrs_omit(&b->attrs, key))
        return ls_attrs_omit(&a->attrs, key) != ls_attrs_omit(&b->attrs, key);
    const ls_value *x = &a->attrs.of[key];
    const ls_value *y = &b->attrs.of[key];
    if (ls_key_is_list(key))
        return !lists_are_equal(x->list, y->list);
    return ls_keys[key].kind == LS_KIND_WORD ? x->word != y->word : x->integer != y->integer;
}

/* The keys that differ in a well-formed mutant that still has the same op on the same input. */
static ls_key_set changed_keys(const test_case *old, const test_case *c) {
    const case_node *before = &old->nodes[old->node_count - 1];
    const case_node *after = &c->nodes[c->node_count - 1];
    ls_key_set changed = 0;
    if (c->expectation_count > 0 || after->op != before->op || after->parents.items[0] != 0 ||
        c->nodes[0].data.seed != old->nodes[0].data.seed)
        return 0;
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_op_takes(before->op, key) && differs_in(before, after, key))
            changed |= UINT64_C(1) << key;
    return changed;
}

#define IMAGE "lockstep 5\nx = input [1,2,4,5] uniform 123456789\n"

static void mutation_changes_every_attribute_of_a_layer(void **state) {
    static const char *const texts[] = {
        IMAGE "w = param [2,2,2,2] iota\ny = conv x w",
        IMAGE "y = max_pool x window=[2,2]",
        IMAGE "y = avg_pool x window=[2,2]",
        IMAGE "y = windows x window=[2]",
        IMAGE "y = pad x pads=[0,0,1,1,0,0,1,1]",
        IMAGE "y = resize x sizes=[3,3]",
        IMAGE "y = layer_norm x",
        IMAGE "y = group_norm x groups=1",
        IMAGE "y = attention x x x",
        IMAGE "y = argmax x axis=1",
        IMAGE "i = param i32[1,1,1,1] {0}\ny = gather x i axis=1",
        IMAGE "i = param i32[1,2,4,5] cycle {0}\ny = scatter x i x axis=1",
        IMAGE "u = param [] {7}\ny = update x u axis=1",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        test_case *old = parse(texts[i]);
        const ls_op_info *op = &ls_ops[old->nodes[old->node_count - 1].op];
        ls_key_set unchanged = op->keys | op->optional;
        for (uint64_t seed = 0; unchanged && seed < 3000; seed++) {
            char text[MOST_INPUT_BYTES + 1];
            text[mutate(graph_target.cases, seed, (bytes){texts[i], strlen(texts[i])}, (bytes){0},
                        text, MOST_INPUT_BYTES)] = '\0';
            test_case *c = parse(text);
            unchanged &= ~changed_keys(old, c);
            case_free(c);
        }
        if (unchanged)
            fail_msg("no mutant of %s had another `%s`", op->name,
                     ls_keys[__builtin_ctzll(unchanged)].name);
        case_free(old);
    }
}

static void note_ops(const instance *built, void *context) {
    assert_int_equal(built->c->expectation_count, 0);
    for (size_t id = 0; id < built->c->node_count; id++)
        if (!ls_op_is_source(built->c->nodes[id].op))
            ops_add(context, built->c->nodes[id].op);
}

/* The helpers of a layer, such as an argmax for its indices, must stay out too. */
static void a_backend_gets_just_the_layers_that_it_declares(void **state) {
    static const ls_op ops[] = {LS_OP_MAX_POOL, LS_OP_CONV, LS_OP_GATHER, LS_OP_ATTENTION};
    static support s;
    s = support_start();
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        ops_add(&s.ops, ops[i]);
        profile profiles[] = {*graph_target.cases, *windows_target.cases, large_cases};
        profiles[2].large_work = 0x1p14;
        for (profile *wanted = profiles; wanted < profiles + COUNT_OF(profiles); wanted++) {
            wanted->supports = &s;
            wanted->excluded = ops_other_than(s.ops);
            op_set seen = {0};
            each_mutant(wanted, 100, note_ops, &seen);
            FOR_EACH_OP (op)
                assert_int_equal(ops_have(seen, op), ops_have(s.ops, op) && wanted->allows(op));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_runtimes_refuse_each_kind_of_spoiled_layer),
        cmocka_unit_test(large_layers_are_threaded_and_tiled),
        cmocka_unit_test(mutation_changes_every_attribute_of_a_layer),
        cmocka_unit_test(a_backend_gets_just_the_layers_that_it_declares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
