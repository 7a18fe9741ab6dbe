/* An expansion gives the very bits of the op that it spells. */
#include "tests/support/support.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/targets/target.h"
#include "lib/ref/denote.h"
#include "oracle/case/expand.h"
#include "oracle/case/expect.h"
#include "oracle/case/write.h"

#include <stdlib.h>

static bool has_expansion(ls_op op) {
    return ls_ops[op].expand != NULL;
}

static uint64_t digest_of_outputs(instance *built) {
    assert_true(instance_load(built, 0));
    ls_error error;
    ls_tensor **values = ls_ref_denote(built->graph, built->inputs, &error);
    if (!values) {
        assert_int_equal(error.kind, LS_PAST_32_BITS);
        return error.kind;
    }
    uint64_t digest = 0;
    for (size_t i = 0; i < built->c->outputs.length; i++) {
        const ls_tensor *value = values[built->graph->index_of[built->c->outputs.items[i]]];
        digest = splitmix64(digest, digest_cells(value->cells, value->count));
    }
    ls_ref_values_free(built->graph, values);
    return digest;
}

static void expanded_cases_give_the_same_words(void **state) {
    op_set seen = NO_OPS;
    FOR_SEEDS(d, 2000) {
        profile wanted = *(d.seed % 2 ? &graph_target : &bits_target)->cases;
        wanted.spoiled_percent = 0;
        char *text = present(fresh_case(&wanted, d.seed));
        test_case *c = parse(text);
        instance built[2];
        assert_true(instance_open(&built[0], c));
        test_case *expanded = case_expand(&built[0], ops_where(has_expansion), 0, c->node_count);
        char *written = present(case_write(expanded, (write_style){0}, &(size_t){0}));
        test_case *reread = parse(written);
        assert_false(ops_any(ops_in_both(case_ops(reread), ops_where(has_expansion))));
        assert_true(instance_open(&built[1], reread));
        if (digest_of_outputs(&built[0]) != digest_of_outputs(&built[1]))
            fail_msg("%s\ndiffers from\n%s", text, written);
        seen = ops_union(seen, case_ops(c));
        instance_close(&built[0]);
        instance_close(&built[1]);
        case_free(reread);
        case_free(expanded);
        case_free(c);
        free(written);
        free(text);
    }
    assert_false(ops_any(ops_without(ops_where(has_expansion), seen)));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(expanded_cases_give_the_same_words)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
