#include "lib/fast/uses.h"

#include <stdlib.h>

/* The value of `root`, until the node is placed, if no single chain holds all its readers. */
#define NO_CHAIN SIZE_MAX

static bool tells_nans_apart(ls_op op, bool result_shows_them) {
    ls_nans nans = ls_ops[op].nans;
    return nans == LS_NANS_VISIBLE || (nans == LS_NANS_KEPT && result_shows_them);
}

/* A third parent could pass the limit on a chain's operands, and an i64 is checked in memory. */
static bool can_be_chained(const ls_node *node) {
    return ls_op_is_elementwise(node->op) && node->parents.length <= 2 &&
           node->shape.type != LS_I64;
}

/* Returns the chain that the node's parents may join. A detach by itself is only a view. */
static size_t place_node(ls_use *uses, size_t index, const ls_node *node) {
    ls_use *use = &uses[index];
    if (!can_be_chained(node) || use->root == NO_CHAIN || uses[use->root].length == LS_MOST_STEPS)
        use->root = index;
    ls_use *root = &uses[use->root];
    use->next = root->first;
    root->first = index;
    root->length++;
    return can_be_chained(node) && (node->op != LS_OP_DETACH || root != use) ? use->root : NO_CHAIN;
}

ls_use *ls_find_uses(const ls_graph *graph, const int64_t *outputs, size_t output_count) {
    ls_use *uses = calloc(graph->node_count, sizeof *uses);
    if (!uses)
        return NULL;
    for (size_t i = 0; i < output_count; i++)
        uses[graph->index_of[outputs[i]]] = (ls_use){true, true, true, NO_CHAIN};
    for (size_t index = graph->node_count; index-- > 0;) {
        const ls_node *node = &graph->nodes[index];
        // An index out of range is refused even where no output depends on it.
        if (!uses[index].is_needed && ls_op_indexes(node->op) && ls_ops[node->op].index_parent > 0)
            uses[index] = (ls_use){.is_needed = true, .root = NO_CHAIN};
        if (!uses[index].is_needed)
            continue;
        size_t chain = place_node(uses, index, node);
        // An empty node needs none of its parents.
        ls_list reads = ls_node_reads(node);
        for (size_t i = 0; i < reads.length && ls_shape_count(&node->shape) > 0; i++) {
            ls_use *parent = &uses[reads.items[i]];
            parent->root = !parent->is_needed || parent->root == chain ? chain : NO_CHAIN;
            parent->is_shared = parent->is_needed;
            parent->is_needed = true;
            parent->shows_nans |= tells_nans_apart(node->op, uses[index].shows_nans);
        }
    }
    return uses;
}

/* Returns the place of node `index`, adding it as an operand if it is new. `members` are the nodes
 * of the steps so far. A member's place is LS_MOST_OPERANDS plus its step's number, until
 * share_tiles assigns the tiles. */
static int place_of(ls_outline *outline, const size_t *members, size_t index) {
    for (int i = 0; i < outline->step_count; i++)
        if (members[i] == index)
            return LS_MOST_OPERANDS + i;
    int place = 0;
    while (place < outline->operand_count && outline->operands[place] != index)
        place++;
    outline->operands[place] = index;
    outline->operand_count += place == outline->operand_count;
    return place;
}

/* A step may overwrite a tile that it is the last to read. */
static void share_tiles(ls_outline *outline) {
    int last_read[LS_MOST_OPERANDS + LS_MOST_STEPS] = {0};
    int busy_until[LS_MOST_STEPS] = {0};
    ls_step *steps = outline->steps;
    for (int i = 0; i < outline->step_count; i++)
        last_read[steps[i].left] = last_read[steps[i].right] = i;
    for (int i = 0; i < outline->step_count; i++) {
        int tile = 0;
        while (busy_until[tile] > i)
            tile++;
        busy_until[tile] = last_read[LS_MOST_OPERANDS + i];
        steps[i].out = LS_MOST_OPERANDS + tile;
        if (steps[i].left >= LS_MOST_OPERANDS)
            steps[i].left = steps[steps[i].left - LS_MOST_OPERANDS].out;
        if (steps[i].right >= LS_MOST_OPERANDS)
            steps[i].right = steps[steps[i].right - LS_MOST_OPERANDS].out;
    }
}

/* Whether `op`, the only reader of the step, can be fused into it as its `then`. */
static bool can_follow(const ls_step *step, ls_op op) {
    bool has_raw_form = step->op == LS_OP_ADD || step->op == LS_OP_SUB || step->op == LS_OP_MUL ||
                        step->op == LS_OP_DIV;
    return has_raw_form && step->is_raw && step->then == LS_OP_INPUT &&
           (op == LS_OP_NEG || op == LS_OP_ABS || op == LS_OP_RELU);
}

void ls_outline_chain(ls_outline *outline, const ls_graph *graph, const ls_use *uses, size_t root) {
    size_t members[LS_MOST_STEPS];
    size_t index = uses[root].first;
    outline->step_count = outline->operand_count = 0;
    for (int i = 0; i < uses[root].length; i++, index = uses[index].next) {
        const ls_node *node = &graph->nodes[index];
        const int64_t *parents = node->parents.items;
        ls_step step = {node->op, node->attrs,
                        .is_raw = !uses[index].shows_nans && node->shape.type == LS_F32,
                        .arithmetic = ls_arithmetic_of(node->op, ls_operand_type(graph, node))};
        step.attrs.of[LS_KEY_TYPE].integer = node->shape.type;
        step.left = place_of(outline, members, (size_t)parents[0]);
        step.right =
            node->parents.length > 1 ? place_of(outline, members, (size_t)parents[1]) : step.left;
        step.third = node->parents.length > 2 ? place_of(outline, members, (size_t)parents[2]) : 0;
        int last = outline->step_count - 1;
        if (last >= 0 && members[last] == (size_t)parents[0] && !uses[parents[0]].is_shared &&
            can_follow(&outline->steps[last], node->op))
            outline->steps[last].then = node->op;
        else
            outline->steps[outline->step_count++] = step;
        members[outline->step_count - 1] = index;
    }
    share_tiles(outline);
}
