/* Joining cases, and giving them other data. */
#include "tests/support/support.h"

#include "fuzz/generate/data_classes.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/generate/pack.h"
#include "fuzz/targets/target.h"
#include "lib/ref/denote.h"
#include "oracle/case/edit.h"
#include "oracle/case/write.h"

#include <math.h>
#include <stdlib.h>

enum {
    MEMBERS = 5,
};

typedef struct evaluated {
    instance built;
    ls_tensor **values; /* NULL if the data is refused. */
} evaluated;

static evaluated evaluate(const test_case *c) {
    evaluated e = {0};
    assert_true(instance_open(&e.built, c) && instance_load(&e.built, 0));
    e.values = ls_ref_denote(e.built.graph, e.built.inputs, &(ls_error){0});
    return e;
}

static const ls_tensor *value_of(const evaluated *e, int64_t id) {
    return e->values[e->built.graph->index_of[id]];
}

static void forget(evaluated *e) {
    ls_ref_values_free(e->built.graph, e->values);
    instance_close(&e->built);
}

static test_case *sound_case(dice *d, bool needs_gradients) {
    profile wanted = *graph_target.cases;
    wanted.spoiled_percent = 0;
    wanted.needs_gradients = needs_gradients;
    for (;;) {
        char *text = present(fresh_case(&wanted, random_bits(d)));
        test_case *c = parse(text);
        free(text);
        evaluated e = evaluate(c);
        bool has_values = e.values;
        forget(&e);
        if (has_values)
            return c;
        case_free(c);
    }
}

static void a_pack_gives_what_its_members_give_alone(void **state) {
    FOR_SEEDS(d, 40) {
        test_case *members[MEMBERS];
        for (size_t i = 0; i < MEMBERS; i++)
            members[i] = sound_case(&d, d.seed % 2);
        test_case *joined = join_cases((const test_case *const *)members, MEMBERS);
        char *text = present(case_write(joined, (write_style){0}, &(size_t){0}));
        test_case *pack = parse(text);
        evaluated whole = evaluate(pack);
        const int64_t *output = pack->outputs.items;
        for (size_t i = 0; i < MEMBERS; i++) {
            evaluated alone = evaluate(members[i]);
            for (size_t k = 0; k < members[i]->outputs.length; k++)
                assert_same_tensor(value_of(&whole, *output++),
                                   value_of(&alone, members[i]->outputs.items[k]));
            forget(&alone);
        }
        assert_int_equal(output - pack->outputs.items, pack->outputs.length);
        forget(&whole);
        case_free(pack);
        free(text);
        case_free(joined);
        for (size_t i = 0; i < MEMBERS; i++)
            case_free(members[i]);
    }
}

static void each_class_has_its_data_and_indices_and_consts_stay(void **state) {
    test_case *c = parse("lockstep 5\nx = input [40] iota\ni = param i32[2] {39, 0}\n"
                         "k = const [] {3}\ng = gather x i axis=0\ny = mul g k\n");
    dice d = {0};
    for (data_class which = 0; which < DATA_CLASSES; which++) {
        test_case *filled = with_data_of_class(c, which, false, &d);
        evaluated e = evaluate(filled);
        int negative = 0;
        int large = 0;
        int special = 0;
        for (int i = 0; i < 40; i++) {
            negative += value_of(&e, 0)->cells[i] < 0;
            large += fabsf(value_of(&e, 0)->cells[i] - 16384) <= 1;
            special += !isfinite(value_of(&e, 0)->cells[i]);
        }
        assert_int_equal(negative == 40, which == CLASS_NEGATIVE);
        assert_int_equal(large == 40, which == CLASS_LARGE_MEAN);
        assert_int_equal(special == 1, which == CLASS_FEW_SPECIAL);
        assert_int_equal(special > 1, which == CLASS_ALL_SPECIAL);
        assert_int_equal(ls_integer_of(value_of(&e, 1)->cells[0]), 39);
        assert_true(value_of(&e, 2)->cells[0] == 3);
        forget(&e);
        case_free(filled);
    }
    case_free(c);
}

static void a_template_keeps_its_ranges(void **state) {
    test_case *c = parse("lockstep 4\nx = input [40] range=[2,5] uniform 1\ny = log x\n");
    dice d = {0};
    for (data_class which = 0; which < DATA_CLASSES; which++) {
        test_case *filled = with_data_of_class(c, which, true, &d);
        evaluated e = evaluate(filled);
        assert_true(domains_equal(filled->nodes[0].values, c->nodes[0].values));
        for (int i = 0; i < 40; i++)
            assert_true(domain_holds(c->nodes[0].values, value_of(&e, 0)->cells[i]));
        forget(&e);
        case_free(filled);
    }
    case_free(c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pack_gives_what_its_members_give_alone),
        cmocka_unit_test(each_class_has_its_data_and_indices_and_consts_stay),
        cmocka_unit_test(a_template_keeps_its_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
