/* The reducer's passes make the neighbours. Its test is the visitor, and accepts none of them. */
#include "triage/reduce/neighbours.h"

#include "oracle/case/expect.h"
#include "triage/families.h"
#include "triage/harm.h"
#include "triage/reduce/axes.h"

#include <math.h>
#include <stdlib.h>

enum {
    GENERIC_TRIES = 3,
    JITTER_TRIES = 10,
};

typedef struct tour {
    reduce_job job;
    neighbour_visitor *visit;
    void *context;
    neighbour_kind kind; /* That of the candidates that are being proposed. */
} tour;

static unsigned offer(void *context, const char *text, size_t length) {
    (void)length;
    const tour *t = context;
    t->visit(t->context, t->kind, text);
    return 0;
}

/* Gives a cell's replacement. `random` is from -1 to 1. */
typedef double cell_edit(ls_type type, float cell, double amount, double random);

static void edit_cells(test_case *c, cell_edit *edit, double amount) {
    for (size_t id = 0; id < c->node_count; id++) {
        case_node *node = &c->nodes[id];
        if (!ls_op_is_source(node->op) || !ls_is_float(node->values.type))
            continue;
        ls_shape shape = source_shape(node);
        size_t count = (size_t)ls_shape_count(&shape);
        if (count == 0 || count > FEW_CELLS)
            continue;
        float cells[FEW_CELLS];
        source_fill(node, (int64_t)count, 0, cells);
        for (size_t i = 0; i < count; i++) {
            double random = domain_uniform((domain){LS_F32}, splitmix64(id, i));
            cells[i] =
                domain_nearest(node->values, edit(node->values.type, cells[i], amount, random));
        }
        node->data = (case_data){.words = {count, case_keep(c, cells, count, sizeof *cells)}};
    }
}

static void propose_edited(reducer *r, cell_edit *edit, double amount) {
    test_case *c = case_copy(r->best);
    edit_cells(c, edit, amount);
    propose(r, c, SAME_KIND);
}

static double made_ordinary(ls_type type, float cell, double number, double random) {
    (void)random;
    return special_value_phrase(type, cell) ? number : cell;
}

static double jittered(ls_type type, float cell, double share, double random) {
    (void)type;
    return cell * (1 + share * random);
}

static double scaled(ls_type type, float cell, double factor, double random) {
    (void)type;
    (void)random;
    return cell * factor;
}

static double other_special(ls_type type, float cell, double infinity, double random) {
    (void)type;
    (void)random;
    if (isnan(cell))
        return infinity;
    return isinf(cell) ? NAN : cell;
}

static void propose_generic(reducer *r) {
    for (uint64_t variation = 0; variation < GENERIC_TRIES; variation++) {
        test_case *c = case_copy(r->best);
        make_generic(c, variation);
        propose(r, c, SAME_KIND);
    }
}

/* The reducer fills one group of empty axes at a time, which may leave the case ill-formed. */
static void propose_filled(reducer *r, int64_t extent) {
    test_case *c = case_copy(r->best);
    for (size_t id = 0; id < c->node_count; id++) {
        ls_shape shape = *best_shape(r, id);
        if (ls_shape_count(&shape) > 0 || !ls_op_takes(c->nodes[id].op, LS_KEY_SHAPE))
            continue;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.extents[axis] = shape.extents[axis] > 0 ? shape.extents[axis] : extent;
        if (ls_op_is_source(c->nodes[id].op))
            case_set_source(c, id, &shape, (case_data){DATA_UNIFORM, .seed = id});
        else
            c->nodes[id].attrs.of[LS_KEY_SHAPE].list = case_keep_list(c, ls_shape_as_list(&shape));
    }
    propose(r, c, SAME_KIND);
}

static void propose_ordinary(reducer *r) {
    static const double numbers[] = {0, 1, -1, 100, -100, 1e4, -1e4, 1e-4};
    for (int64_t extent = 1; extent <= 4; extent++)
        propose_filled(r, extent);
    for (size_t i = 0; special_values_in(r->best, true) && i < sizeof numbers / sizeof *numbers;
         i++)
        propose_edited(r, made_ordinary, numbers[i]);
}

/* What comes before the last op of a backward pass is the gradient for a reader of x. */
static void propose_later_gradients(reducer *r, size_t last) {
    ls_list parents = r->best->nodes[last].parents;
    for (size_t id = 0; id < last; id++) {
        if (node_reads(&r->best->nodes[id], parents.items[0]))
            propose(r, with_parent(r, last, 0, (int64_t)id), SAME_KIND);
    }
}

/* A `neg` in place of the last op shows an operand that an optimiser treats differently when it
 * is an output. */
static void propose_upstream(reducer *r) {
    size_t last = r->best->node_count - 1;
    const case_node *node = &r->best->nodes[last];
    if (node->op == LS_OP_GRADIENT)
        propose_later_gradients(r, last);
    for (size_t edge = 0; edge < node->parents.length; edge++) {
        ls_list parent = {1, &node->parents.items[edge]};
        if (ls_op_is_source(r->best->nodes[parent.items[0]].op))
            continue;
        test_case *c = case_copy(r->best);
        c->outputs = parent;
        propose(r, c, SAME_KIND);
        c = case_copy(r->best);
        c->nodes[last] = (case_node){.name = node->name, .op = LS_OP_NEG, .parents = parent};
        propose(r, c, SAME_KIND);
    }
}

static ls_list swapped(test_case *c, ls_list pair) {
    return case_keep_list(c, (ls_list){2, (int64_t[]){pair.items[1], pair.items[0]}});
}

static void propose_mirrored(reducer *r) {
    for (size_t id = 0; id < r->best->node_count; id++) {
        ls_list parents = r->best->nodes[id].parents;
        if (parents.length != 2)
            continue;
        test_case *c = case_copy(r->best);
        c->nodes[id].parents = swapped(c, parents);
        propose(r, c, SAME_KIND);
    }
}

static test_case *with_frozen(reducer *r, size_t id) {
    test_case *c = case_copy(r->best);
    freeze_node(r, c, id, true);
    return c;
}

static void propose_folded(reducer *r) {
    for (size_t id = 1; id + 1 < r->best->node_count; id++) {
        if (ls_op_is_source(r->best->nodes[id].op) || !best_value(r, id))
            continue;
        test_case *c = with_frozen(r, id);
        c->nodes[id].op = LS_OP_CONST;
        propose(r, c, SAME_KIND);
        // All that an op may do for the failure is to leave its result in another layout.
        c = with_frozen(r, id);
        c->settings[SETTING_LAYOUT] = LAYOUT_TRANSPOSED;
        propose(r, c, SAME_KIND);
    }
}

/* A runtime may make a permute a view, and so the next op meets a layout. */
static void propose_laid_out(reducer *r) {
    for (size_t id = 1; id + 1 < r->best->node_count; id++) {
        if (r->best->nodes[id].op != LS_OP_PERMUTE || !best_value(r, id))
            continue;
        ls_list axes = r->best->nodes[id].attrs.of[LS_KEY_AXES].list;
        int rank = (int)axes.length;
        test_case *c = with_frozen(r, id);
        c->nodes[id].layout.order_length = rank;
        for (int axis = 0; axis < rank; axis++)
            c->nodes[id].layout.order[(axes.items[axis] + rank) % rank] = axis;
        propose(r, c, SAME_KIND);
    }
}

static void propose_siblings(reducer *r) {
    size_t last = r->best->node_count - 1;
    if (r->best->nodes[last].op == LS_OP_GRADIENT)
        last = (size_t)r->best->nodes[last].parents.items[1];
    ls_op old = r->best->nodes[last].op;
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++) {
        if (op == old || family_of(op) != family_of(old))
            continue;
        test_case *c = case_copy(r->best);
        c->nodes[last].op = op;
        propose(r, c, SAME_KIND);
    }
    // The reducer tries `add` for any binary op, but only with its operands as they stand.
    ls_list parents = r->best->nodes[last].parents;
    if (ls_op_is_elementwise(old) && parents.length == 2 && old != LS_OP_ADD) {
        test_case *c = case_copy(r->best);
        c->nodes[last].op = LS_OP_ADD;
        c->nodes[last].parents = swapped(c, parents);
        propose(r, c, SAME_KIND);
    }
}

/* Proposes the reducer's edits of a changed case, which need not fail itself, and frees it. */
static void edit_from(const reducer *origin, test_case *changed) {
    reducer r = {0};
    if (reducer_has_time(origin) && case_refusal(changed).kind == LS_OK &&
        reducer_start_untested(&r, changed, origin->job)) {
        reduce_attributes(&r);
        reduce_groups(&r);
        reduce_graph(&r);
        reduce_layouts(&r);
        reduce_spellings(&r);
        reduce_shapes(&r);
    }
    reducer_end(&r);
    case_free(changed);
}

static void detour_by_extents(reducer *r) {
    axis_id *groups = group_axes(r, TIE_EXTENTS);
    for (size_t id = 0; id < r->best->node_count; id++) {
        for (int axis = 0; axis < best_shape(r, id)->rank; axis++) {
            axis_id group = axis_of_node(id, axis);
            int64_t old = groups[group] == group ? unit_of_group(r, groups, group) : 0;
            for (int64_t extent = old - 1; old > 0 && extent <= old + 1; extent += 2)
                if (extent > 0)
                    edit_from(
                        r, resized(r, groups, (resizing){group, old, extent, .absorber = NO_AXIS}));
        }
    }
    free(groups);
}

static void detour_by_lengths(const reducer *r, size_t id, ls_key key) {
    ls_list old = r->best->nodes[id].attrs.of[key].list;
    for (size_t item = 0; item < old.length; item++) {
        for (int64_t change = -1; change <= 1; change += 2) {
            test_case *c = case_copy(r->best);
            int64_t *items = case_keep(c, old.items, old.length, sizeof *items);
            c->nodes[id].attrs.of[key].list.items = items;
            if (__builtin_add_overflow(items[item], change, &items[item]))
                case_free(c);
            else
                edit_from(r, c);
        }
    }
}

/* An attribute such as `eps` may matter only at the scale of the data. */
static void detour_by_scale(const reducer *r) {
    static const double factors[] = {0x1p-4, 0x1p-10, 0x1p4, 0x1p10};
    for (size_t i = 0; i < sizeof factors / sizeof *factors; i++) {
        test_case *c = case_copy(r->best);
        edit_cells(c, scaled, factors[i]);
        edit_from(r, c);
    }
}

static void propose_detours(reducer *r) {
    detour_by_scale(r);
    detour_by_extents(r);
    for (size_t id = 0; id < r->best->node_count; id++)
        for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
            if (ls_keys[key].kind == LS_KIND_LENGTHS &&
                ls_attrs_hold(&r->best->nodes[id].attrs, r->best->nodes[id].op, key))
                detour_by_lengths(r, id, key);
}

void visit_neighbours(const test_case *c, const reduce_job *job, neighbour_visitor *visit) {
    tour t = {*job, visit, job->context};
    t.job.test = offer;
    t.job.context = &t;
    reducer r;
    if (reducer_start_untested(&r, c, &t.job)) {
        t.kind = NEIGHBOUR_ORDINARY;
        propose_ordinary(&r);
        t.kind = NEIGHBOUR_UPSTREAM;
        propose_upstream(&r);
        t.kind = NEIGHBOUR_FOLDED;
        propose_folded(&r);
        propose_laid_out(&r);
        t.kind = NEIGHBOUR_SIBLING;
        propose_siblings(&r);
        t.kind = NEIGHBOUR_TYPE;
        propose_other_types(&r);
        t.kind = NEIGHBOUR_MIRRORED;
        propose_mirrored(&r);
        t.kind = NEIGHBOUR_SPECIAL;
        propose_edited(&r, other_special, INFINITY);
        propose_edited(&r, other_special, -INFINITY);
        t.kind = NEIGHBOUR_DATA;
        for (int i = 0; i < JITTER_TRIES; i++)
            propose_edited(&r, jittered, ldexp(i % 2 ? -1 : 1, 2 * i - 22));
        propose_generic(&r);
        t.kind = NEIGHBOUR_BY_DETOUR;
        propose_detours(&r);
    }
    reducer_end(&r);
}
