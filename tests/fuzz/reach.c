/* The generator reaches each hazard of hazards.c in each element type.
 *
 * With the arguments TARGET and CASES, this prints how often it does so instead. */
#include "tests/fuzz/mutants.h"

#include "fuzz/targets/target.h"
#include "lib/ref/denote.h"
#include "tests/fuzz/hazards.h"

#include <stdlib.h>

typedef struct census {
    int nodes[LS_OP_TOTAL];
    int hits[MOST_HAZARDS][LS_TYPE_TOTAL];
} census;

static op_set hazardous_ops(void) {
    op_set ops = {0};
    for (size_t i = 0; i < hazard_count; i++)
        ops_add(&ops, hazards[i].op);
    return ops;
}

static void count_node(census *seen, const instance *built, size_t id, ls_tensor **values) {
    const ls_node *node = ls_graph_node(built->graph, (int64_t)id);
    ls_list parents = built->c->nodes[id].parents;
    sighting s = {node, parents.length, .layout = &built->c->nodes[parents.items[0]].layout};
    for (size_t i = 0; i < parents.length; i++)
        s.parents[i] = values[ls_graph_operand(built->graph, node, i)];
    seen->nodes[node->op]++;
    for (size_t i = 0; i < hazard_count && ls_shape_count(&node->shape) > 0; i++)
        if (hazards[i].op == node->op && s.parents[0])
            seen->hits[i][s.parents[0]->shape.type] += hazards[i].occurs(&s);
}

static void count_case(const instance *built, void *context) {
    const test_case *c = built->c;
    op_set ops = hazardous_ops();
    if (c->expectation_count > 0 || !ops_any(ops_without(ops, ops_other_than(case_ops(c)))))
        return;
    ls_error error;
    ls_tensor **values = ls_ref_denote(built->graph, built->inputs, &error);
    if (!values) {
        assert_int_equal(error.kind, LS_PAST_32_BITS);
        return;
    }
    for (size_t id = 0; id < c->node_count; id++)
        if (ops_have(ops, c->nodes[id].op))
            count_node(context, built, id, values);
    ls_ref_values_free(built->graph, values);
}

static bool is_possible(const hazard *h, ls_type type) {
    return ls_op_takes_type(h->op, type) && !ls_types_have(h->impossible, type);
}

static const hazard *first_missed(const census *seen, ls_op op, ls_type type) {
    for (size_t i = 0; i < hazard_count; i++)
        if (hazards[i].op == op && is_possible(&hazards[i], type) && seen->hits[i][type] == 0)
            return &hazards[i];
    return NULL;
}

/* Each op and type gets a campaign of its own, as under --ops and --types. */
static void every_hazard_is_reached_in_every_type(void **state) {
    op_set ops = hazardous_ops();
    FOR_OPS_IN (op, ops) {
        FOR_EACH_TYPE (type) {
            profile wanted = *graph_target.cases;
            wanted.excluded = ops_other_than(only_op(op));
            wanted.excluded_types = LS_ALL_TYPES & ~LS_ONLY(type);
            wanted.most_ops = 1;
            census seen = {{0}};
            for (uint64_t cases = 40; cases <= 640 && first_missed(&seen, op, type); cases *= 4)
                each_mutant(&wanted, cases, count_case, &seen);
            const hazard *missed = first_missed(&seen, op, type);
            if (missed)
                fail_msg("%s in %s never had %s", ls_ops[op].name, ls_types[type].name,
                         missed->name);
        }
    }
}

static void print_census(const profile *wanted, uint64_t cases) {
    census seen = {{0}};
    each_mutant(wanted, cases, count_case, &seen);
    puts("| Op | Hazard | Times | Share of the op's nodes | Times in the rarest type |\n"
         "|---|---|--:|--:|--:|");
    for (size_t i = 0; i < hazard_count; i++) {
        const hazard *h = &hazards[i];
        int total = 0;
        ls_type rarest = LS_F32;
        FOR_EACH_TYPE (type) {
            total += seen.hits[i][type];
            if (is_possible(h, type) && seen.hits[i][type] < seen.hits[i][rarest])
                rarest = type;
        }
        if (wanted->allows(h->op))
            printf("| `%s` | %s | %d | %.1f%% | %d, `%s` |\n", ls_ops[h->op].name, h->name, total,
                   100.0 * total / seen.nodes[h->op], seen.hits[i][rarest], ls_types[rarest].name);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_hazard_is_reached_in_every_type)};
    if (argc == 1)
        return cmocka_run_group_tests(tests, NULL, NULL);
    const fuzz_target *targets[] = {&graph_target, &windows_target};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    for (size_t i = 0; argc == 3 && i < COUNT_OF(targets); i++) {
        if (strcmp(argv[1], targets[i]->name) == 0) {
            print_census(targets[i]->cases, strtoull(argv[2], NULL, 10));
            return 0;
        }
    }
    fprintf(stderr, "Usage: %s [graph|windows CASES]\n", argv[0]);
    return 2;
}
