/* The reducer and the traits, on typed cases. */
#include "tests/support/support.h"

#include "oracle/backends/registry.h"
#include "oracle/case/template.h"
#include "triage/reduce/reduce.h"
#include "triage/traits.h"

#include <stdlib.h>

/* Parsing fails the test if a candidate has a word that its source cannot hold. */
static unsigned kinds_on(void *tested, const char *text, size_t length) {
    case_free(parse(text));
    verdict v = verdict_of(text, tested);
    if (v.outcome != OUTCOME_DIVERGENCE)
        return 0;
    return v.table.kinds ? v.table.kinds : 1U << v.mismatch;
}

static void assert_needs_types(const char *text, const char *types) {
    test_case *c = parse(text);
    char names[128] = "";
    for (trait t = TRAIT_TYPES; t < TRAIT_TOTAL; t++)
        if (traits_of(c) >> t & 1)
            append_name(names, sizeof names, trait_name(t));
    assert_string_equal(names, types);
    case_free(c);
}

static void assert_reduces_by(reduce_job job, const char *text, const char *part,
                              const char *types) {
    test_case *c = parse(text);
    job.max_memory = 1e9;
    job.deadline = 1e18;
    char *result = present(reduce(c, &job));
    assert_contains(result, part);
    assert_needs_types(result, types);
    free(result);
    case_free(c);
}

static void assert_reduces(const char *name, const char *text, const char *part,
                           const char *types) {
    assert_reduces_by((reduce_job){kinds_on, (void *)own_backend_named(name)}, text, part, types);
}

static void a_bug_in_every_type_ends_in_f32(void **state) {
    assert_reduces("faulty:relu-cell-20",
                   "lockstep 4\nx = input i8[40] range=[-8,-2] uniform 1\ny = relu x",
                   "lockstep 1\nx = input [21] cycle {1} at {20: -1}\ny = relu x\n", "");
    assert_reduces("faulty:relu-cell-20",
                   "lockstep 4\nx = input bf16[40] cycle {-3}\nh = cast x type=f8e5m2\ny = relu h",
                   "lockstep 1\n", "");
}

static void a_type_that_the_bug_needs_stays(void **state) {
    assert_reduces("faulty:bf16-ties-away",
                   "lockstep 4\nx = input f16[9] iota at {5: 1.00390625}\nw = cast x type=f32\n"
                   "y = cast w type=bf16\nz = neg y",
                   "[] {1.0039062}\ny = cast ", "bf16");
}

static void a_bug_in_two_types_ends_in_the_plainer(void **state) {
    assert_reduces("faulty:byte-add-clamps",
                   "lockstep 4\nx = input u8[3,7] range=[130,200] uniform 1\n"
                   "b = param u8[7] cycle {200}\ny = add x b",
                   "x = input i8[] {", "i8");
}

static unsigned fails_past_1024_columns(void *context, const char *text, size_t length) {
    test_case *c = parse(text);
    const case_node *last = &c->nodes[c->node_count - 1];
    bool fails = false;
    if (last->op == LS_OP_DEQUANTIZE && last->attrs.of[LS_KEY_BLOCK].integer >= 16) {
        ls_list extents = c->nodes[last->parents.items[0]].attrs.of[LS_KEY_SHAPE].list;
        fails = extents.length > 0 && extents.items[extents.length - 1] > 1024 &&
                (last->attrs.of[LS_KEY_AXIS].integer + 1) % (int64_t)extents.length == 0;
    }
    case_free(c);
    return fails;
}

static void scales_shrink_with_their_blocks(void **state) {
    assert_reduces_by((reduce_job){fails_past_1024_columns},
                      "lockstep 4\nq = input i8[3,2048] uniform 1\ns = param f16[3,64] uniform 2\n"
                      "z = param i8[3,64] iota\ny = dequantize q s z axis=1 block=32",
                      "q = input i32[1025] cycle {1}\ns = param [65] cycle {1}\n"
                      "y = dequantize q s axis=0 block=16\n",
                      "i32");
}

#define SPLIT_IN_BLOCKS(k, blocks)                                                                 \
    "lockstep 4\ndim k=" k "\ndim blocks=" blocks "\nx = input i8[k] range=[2,7] uniform 1\n"      \
    "s = param i8[blocks,1] uniform 2\nb = reshape x shape=[blocks,32]\ny = add b s"

static unsigned fails_from_5_blocks(void *context, const char *text, size_t length) {
    test_case *c = parse(text);
    bool fails = is_instance_of(c, template_of(SPLIT_IN_BLOCKS("64", "2"))) &&
                 c->nodes[0].attrs.of[LS_KEY_SHAPE].list.items[0] >= 160;
    case_free(c);
    return fails;
}

static void a_template_that_reshapes_into_blocks_shrinks(void **state) {
    assert_reduces_by((reduce_job){fails_from_5_blocks}, SPLIT_IN_BLOCKS("1280", "40"),
                      "x = input i8[160] range=[2,7] cycle {2}\n", "i8");
}

static void a_type_that_an_op_implies_is_no_need(void **state) {
    assert_needs_types("lockstep 4\nx = input f16[] {1}\nc = param bool[] {1}\na = param [] {1}\n"
                       "y = where c a a",
                       "");
    assert_needs_types("lockstep 4\nc = input bool[] {1}\ny = where c c c", "bool");
    assert_needs_types("lockstep 4\nx = input u8[1] {1}\nw = param i8[1] {1}\ny = matmul x w",
                       "i8 u8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bug_in_every_type_ends_in_f32),
        cmocka_unit_test(a_type_that_the_bug_needs_stays),
        cmocka_unit_test(a_bug_in_two_types_ends_in_the_plainer),
        cmocka_unit_test(scales_shrink_with_their_blocks),
        cmocka_unit_test(a_template_that_reshapes_into_blocks_shrinks),
        cmocka_unit_test(a_type_that_an_op_implies_is_no_need),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
