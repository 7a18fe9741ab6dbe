/* The pass for gradients, and what the other passes need so that a gradient does not stop them. */
#include "triage/reduce/reducer.h"

#include "lib/ir/verify.h"
#include "oracle/case/expand.h"
#include "oracle/case/expect.h"
#include "oracle/support/status.h"

/* Refits the cotangents of the node that a graph is refused at. Returns whether any changed. */
static bool refit_at(test_case *c, const ls_graph *graph, int64_t id) {
    ls_list parents = c->nodes[id].parents;
    bool has_changed = false;
    for (size_t i = 1; i + 1 < parents.length; i += 2) {
        size_t dy = (size_t)parents.items[i + 1];
        const ls_shape *wanted = &ls_graph_node(graph, parents.items[i])->shape;
        const ls_shape *own = &ls_graph_node(graph, (int64_t)dy)->shape;
        if (!ls_op_is_source(c->nodes[dy].op) ||
            (ls_shape_equal(own, wanted) && own->type == wanted->type))
            continue;
        case_set_source(c, dy, wanted, (case_data){DATA_UNIFORM, .seed = dy});
        has_changed = true;
    }
    return has_changed;
}

void refit_cotangents(test_case *c) {
    // A cotangent that is also an operand may change its y again, so each node gets one try.
    for (int64_t last = -1; case_has_gradient(c);) {
        instance built;
        ls_error refusal = {LS_OK};
        require(instance_open(&built, c));
        ls_verify_graph(built.graph, &refusal);
        bool goes_on = (refusal.kind == LS_SHAPE_MISMATCH || refusal.kind == LS_TYPE_MISMATCH) &&
                       refusal.node > last && c->nodes[refusal.node].op == LS_OP_GRADIENT &&
                       refit_at(c, built.graph, refusal.node);
        instance_close(&built);
        if (!goes_on)
            return;
        last = refusal.node;
    }
}

static bool drop_pair(reducer *r, size_t id, size_t first) {
    test_case *c = case_copy(r->best);
    ls_list *parents = &c->nodes[id].parents;
    *parents = list_without(c, *parents, first, first + 2);
    return propose(r, c, SAME_KIND);
}

test_case *with_parent(const reducer *r, size_t id, size_t edge, int64_t parent) {
    test_case *c = case_copy(r->best);
    ls_list *parents = &c->nodes[id].parents;
    *parents = case_keep_list(c, *parents);
    ((int64_t *)parents->items)[edge] = parent;
    return c;
}

/* Asks for the gradient with respect to another node, which leaves fewer ops to pass back through.
 */
static bool move_x(reducer *r, size_t id, int64_t x) {
    return propose(r, with_parent(r, id, 0, x), SAME_KIND);
}

/* The reference's cotangent of `node`, as the gradient `id` passes it back. It lives as long as
 * `c`, and has no words if it cannot be computed. */
static case_data cotangent_at(const reducer *r, size_t id, int64_t node, test_case *c) {
    test_case *moved = with_parent(r, id, 0, node);
    reducer probe;
    case_data data = {0};
    const ls_tensor *value = NULL;
    if (reducer_start_untested(&probe, moved, r->job))
        value = best_value(&probe, id);
    if (value) {
        data.words = words_of(value);
        data.words.items =
            case_keep(c, data.words.items, data.words.length, sizeof *data.words.items);
    }
    reducer_end(&probe);
    case_free(moved);
    return data;
}

/* Starts the backward pass at an operand of y, with the cotangent that had reached it. */
static bool move_y(reducer *r, size_t id, int64_t operand) {
    size_t dy = (size_t)r->best->nodes[id].parents.items[2];
    if (ls_op_is_source(r->best->nodes[operand].op) || r->best->nodes[dy].op != LS_OP_PARAM)
        return false;
    test_case *c = with_parent(r, id, 1, operand);
    case_data data = cotangent_at(r, id, operand, c);
    if (data.words.length == 0) {
        case_free(c);
        return false;
    }
    case_set_source(c, dy, best_shape(r, (size_t)operand), data);
    return propose(r, c, SAME_KIND);
}

/* Returns whether the case changed, and with it perhaps its ids. */
static bool simplify_gradient(reducer *r, size_t id) {
    size_t count = r->best->nodes[id].parents.length;
    for (size_t first = 1; count > 3 && first < count; first += 2)
        if (drop_pair(r, id, first))
            return true;
    int64_t x = r->best->nodes[id].parents.items[0];
    for (int64_t later = x + 1; later < (int64_t)id; later++)
        if (node_reads(&r->best->nodes[later], x) && move_x(r, id, later))
            return true;
    size_t y = (size_t)r->best->nodes[id].parents.items[1];
    for (size_t edge = 0; count == 3 && edge < r->best->nodes[y].parents.length; edge++)
        if (move_y(r, id, r->best->nodes[y].parents.items[edge]))
            return true;
    return false;
}

/* A failure that the backward graph shows too is one of its ops, and no gradient's. */
void reduce_gradients(reducer *r) {
    if (r->sound < r->best->node_count || !case_has_gradient(r->best) ||
        propose(r, case_expand(&r->built, only_op(LS_OP_GRADIENT), 0, r->sound), SAME_KIND))
        return;
    for (size_t id = 0; id < r->sound && reducer_has_time(r); id++)
        if (r->best->nodes[id].op == LS_OP_GRADIENT && simplify_gradient(r, id))
            id = 0;
}
