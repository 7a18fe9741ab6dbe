#include "oracle/contract/kinks.h"

#include "lib/ref/shape_ops.h"
#include "lib/tensor/error.h"
#include "oracle/contract/backward.h"
#include "oracle/contract/cursor.h"
#include "oracle/contract/spread.h"
#include "oracle/contract/typed.h"

#include <stdlib.h>

bool may_take_sides(const ls_graph *graph, const ls_node *node, bool has_gradient) {
    if (node->backward.role == LS_STEP_SHARES)
        return true;
    // No composite jumps where one of its comparisons turns.
    return has_gradient && error_rule_of(node->op)->step == STEP_COMPARISON &&
           ls_is_float(ls_operand_type(graph, node)) &&
           (ls_node_is_backward(node) || !ls_node_is_step(node));
}

/* A cell may be as far to either side as any noisy run has moved it. */
static allowed reach_of(const cliff_search *s, size_t index, int64_t cell) {
    float clean = s->values[index]->cells[cell];
    double reach = 0;
    for (int run = 0; run < NOISY_RUNS; run++) {
        float moved = s->noisy[run][index]->cells[cell];
        double distance = moved == clean ? 0 : fabs((double)moved - clean);
        if (!isfinite(distance))
            return EVERYTHING;
        reach = greater(reach, distance);
    }
    return (allowed){clean - reach, clean + reach};
}

static int64_t source_of(const void *shapes, int64_t cell) {
    const ls_shape *const *pair = shapes;
    return ls_ref_source_index(LS_OP_BROADCAST_TO, NULL, pair[0], pair[1], cell);
}

static void allow_comparison(const cliff_search *s, allowed *out) {
    node_contract rules = node_contract_of(s->terms, s->graph, s->node);
    size_t operands[2];
    cursor places[2];
    for (size_t i = 0; i < 2; i++) {
        operands[i] = ls_graph_operand(s->graph, s->node, i);
        const ls_shape *shapes[] = {&s->graph->nodes[operands[i]].shape, &s->node->shape};
        places[i] = cursor_start(&s->node->shape, source_of, (const void *)shapes);
    }
    for (int64_t cell = 0, count = ls_shape_count(&s->node->shape); cell < count; cell++) {
        allowed in[LS_MOST_ELEMENTWISE_PARENTS] = {0};
        for (size_t i = 0; i < 2; i++)
            in[i] = reach_of(s, operands[i], cursor_next(&places[i]));
        out[cell] = allowed_typed_elementwise(&rules, NULL, in);
    }
}

static void allow_noisy_shares(const cliff_search *s, allowed *out) {
    const ls_node *extreme = &s->graph->nodes[s->node->backward.extreme];
    node_contract rules = node_contract_of(s->terms, s->graph, extreme);
    for (int64_t cell = ls_shape_count(&s->node->shape); cell-- > 0;)
        out[cell] = reach_of(s, (size_t)extreme->parents.items[0], cell);
    allow_shares(&rules, extreme, (operand){&s->node->shape, out}, out);
}

/* A kernel may take one side at every tie, as the first two runs do. The others toss a coin. */
static float side_in_run(allowed set, ls_type type, int run, uint64_t coins) {
    if (set.nan != NO_NAN)
        return NAN;
    bool is_high = (run % 2 == 1) ^ (run >= 2 && coins >> run / 2 & 1);
    double end = is_high ? set.high : set.low;
    return ls_is_float(type) ? (float)end : ls_integer_cell((int64_t)end);
}

bool take_sides(const cliff_search *s, ls_error *error) {
    size_t index = (size_t)(s->node - s->graph->nodes);
    const ls_tensor *clean = s->values[index];
    allowed *sets = calloc((size_t)clean->count, sizeof *sets);
    if (!sets)
        return ls_out_of_memory(error) == LS_OK;
    (s->node->backward.role == LS_STEP_SHARES ? allow_noisy_shares : allow_comparison)(s, sets);
    bool is_in_doubt = false;
    for (int64_t cell = 0; cell < clean->count; cell++)
        is_in_doubt |= sets[cell].low != sets[cell].high;
    bool is_done = true;
    for (int run = 0; is_in_doubt && is_done && run < NOISY_RUNS; run++) {
        ls_tensor *sides = s->noisy[run][index] = ls_tensor_allocate(&clean->shape, error);
        is_done = sides != NULL;
        for (int64_t cell = 0; is_done && cell < clean->count; cell++)
            sides->cells[cell] =
                side_in_run(sets[cell], clean->shape.type, run, splitmix64(index, (uint64_t)cell));
    }
    free(sets);
    return is_done;
}
