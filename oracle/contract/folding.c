#include "oracle/contract/folding.h"

#include "lib/ir/ops/norms.h"
#include "lib/ref/convert.h"
#include "lib/tensor/tensor.h"

enum {
    WEIGHTS = 1, /* These two are parents of a product. */
    BIAS = 2,
    NORM_MEAN = 1,
    NORM_VARIANCE = 2,
    NORM_WEIGHT = 3,
    NORM_BIAS = 4,
    NORM_SCALE_ROUNDINGS = 4, /* variance + eps, its root, the quotient, and the product with it */
};

/* What the folds that follow a node do to its weights and to its bias. */
typedef struct later_folds {
    int scalings, shifts; /* The roundings of each kind. A weight has only the first. */
    double least, most;   /* These bound every partial product of their scales, but for 0. */
} later_folds;

typedef struct fold_link {
    bool is_constant;
    bool takes_folds; /* The node is a product with constant weights, and any folds after it. */
    bool has_bias;
    size_t data; /* The parent that is no constant, or else one that takes folds, or else 0. */
    later_folds later;
} fold_link;

typedef struct folder {
    const ls_graph *graph;
    ls_tensor *const *values;
    fold_link *links;
    fold_error *errors;
} folder;

static bool is_product(ls_op op) {
    return op == LS_OP_CONV || op == LS_OP_LINEAR || op == LS_OP_MATMUL;
}

static bool scales(ls_op op) {
    return op == LS_OP_MUL || op == LS_OP_DIV;
}

static bool shifts(ls_op op) {
    return op == LS_OP_ADD || op == LS_OP_SUB || op == LS_OP_BATCH_NORM;
}

static void link_node(const folder *f, const contract *terms, const ls_node *node, fold_link *own) {
    size_t constants = 0;
    for (size_t i = 0; i < node->parents.length; i++) {
        const fold_link *parent = &f->links[ls_graph_operand(f->graph, node, i)];
        constants += parent->is_constant;
        if (!parent->is_constant || (constants == i + 1 && parent->takes_folds))
            own->data = i;
    }
    own->is_constant =
        ls_op_is_source(node->op) ? node->op == LS_OP_CONST : constants == node->parents.length;
    if (ls_op_is_source(node->op) || constants + 1 < node->parents.length ||
        !ls_is_narrow_float(node->shape.type) || node->implicit || ls_node_is_step(node))
        return;
    const fold_link *before = &f->links[ls_graph_operand(f->graph, node, own->data)];
    node_contract rules = node_contract_of(terms, f->graph, node);
    bool commutes = node->op == LS_OP_MUL || node->op == LS_OP_ADD;
    bool may_fold = may(&rules, LIBERTY_FOLDED_CONSTANTS) && (own->data == 0 || commutes);
    if (is_product(node->op)) {
        own->takes_folds = may_fold;
        own->has_bias = node->parents.length > BIAS;
    } else if (ls_op_moves(node->op) || (may_fold && (scales(node->op) || shifts(node->op)))) {
        own->takes_folds = before->takes_folds;
        own->has_bias = before->has_bias || shifts(node->op);
    }
}

typedef struct magnitudes {
    double least, most;
} magnitudes;

/* The range of |cell + offset| over a parent's cells. A NaN makes it unbounded. */
static magnitudes magnitudes_of(const folder *f, const ls_node *node, size_t parent,
                                double offset) {
    size_t index = ls_graph_operand(f->graph, node, parent);
    while (!f->values[index] && ls_op_moves(f->graph->nodes[index].op))
        index = ls_graph_operand(f->graph, &f->graph->nodes[index], 0);
    const ls_tensor *value = f->values[index];
    if (!value)
        return (magnitudes){1, 1};
    magnitudes range = {INFINITY, 0};
    for (int64_t i = 0; i < value->count; i++) {
        double size = isnan(value->cells[i]) ? INFINITY : fabs(value->cells[i] + offset);
        range.least = size > 0 ? lesser(range.least, size) : range.least;
        range.most = greater(range.most, size);
    }
    return range;
}

static later_folds with_scale(later_folds later, magnitudes scale, int roundings) {
    return (later_folds){later.scalings + roundings, later.shifts,
                         fmin(1, later.least * scale.least), fmax(1, later.most * scale.most)};
}

static void raise_error(const folder *f, const ls_node *node, size_t parent, fold_error more) {
    fold_error *error = &f->errors[ls_graph_operand(f->graph, node, parent)];
    *error =
        (fold_error){fmax(error->relative, more.relative), fmax(error->underflow, more.underflow),
                     fmax(error->absolute, more.absolute), fmax(error->gain, more.gain)};
}

/* Each sum that a constant joins may double it. */
static void fold_parent(const folder *f, const ls_node *node, size_t parent, later_folds later) {
    int roundings = later.scalings + later.shifts;
    if (roundings == 0 || parent >= node->parents.length)
        return;
    raise_error(f, node, parent,
                (fold_error){pow(1 + roundoff_of(node->shape.type), roundings) - 1,
                             later.scalings * ls_least_subnormal(node->shape.type) / later.least,
                             .gain = ldexp(later.most, later.shifts)});
}

/* The bias becomes (bias - mean) * scale + the norm's own, for weight / sqrt(variance + eps). */
static later_folds fold_norm(const folder *f, const ls_node *node, later_folds later) {
    ls_type type = node->shape.type;
    double eps =
        ls_attrs_omit(&node->attrs, LS_KEY_EPS) ? LS_USUAL_EPS : node->attrs.of[LS_KEY_EPS].word;
    magnitudes squares = magnitudes_of(f, node, NORM_VARIANCE, eps);
    magnitudes scale = {1, 1};
    if (node->parents.length > NORM_WEIGHT) {
        scale = magnitudes_of(f, node, NORM_WEIGHT, 0);
        raise_error(f, node, NORM_WEIGHT,
                    (fold_error){.underflow = ls_least_subnormal(type) * sqrt(squares.most),
                                 .gain = 1 / sqrt(squares.least)});
    }
    double eps_error = fabs(ls_ref_round(type, eps) - eps);
    raise_error(f, node, NORM_VARIANCE, (fold_error){.absolute = eps_error, .gain = 1});
    later.shifts++;
    fold_parent(f, node, NORM_BIAS, later);
    scale = (magnitudes){scale.least / sqrt(squares.most), scale.most / sqrt(squares.least)};
    later = with_scale(later, scale, NORM_SCALE_ROUNDINGS);
    later.shifts++;
    fold_parent(f, node, NORM_MEAN, later);
    return later;
}

/* Gives a node's own constants their errors, and returns the folds that follow its data. */
static later_folds fold_node(const folder *f, const ls_node *node, const fold_link *own) {
    later_folds later = own->later;
    if (is_product(node->op)) {
        fold_parent(f, node, BIAS, later);
        later.shifts = 0;
        fold_parent(f, node, WEIGHTS, later);
    } else if (node->op == LS_OP_BATCH_NORM) {
        later = fold_norm(f, node, later);
    } else if (shifts(node->op)) {
        later.shifts += f->links[ls_graph_operand(f->graph, node, own->data)].has_bias;
        fold_parent(f, node, 1 - own->data, later);
    } else if (scales(node->op)) {
        magnitudes scale = magnitudes_of(f, node, 1 - own->data, 0);
        magnitudes inverse = {1 / scale.most, 1 / scale.least};
        later = with_scale(later, node->op == LS_OP_MUL ? scale : inverse, 1);
    }
    return later;
}

static later_folds worse_of(later_folds a, later_folds b) {
    return (later_folds){a.scalings > b.scalings ? a.scalings : b.scalings,
                         a.shifts > b.shifts ? a.shifts : b.shifts, fmin(a.least, b.least),
                         fmax(a.most, b.most)};
}

fold_error *find_folds(ls_arena *arena, const contract *terms, const ls_graph *graph,
                       ls_tensor *const *values) {
    folder f = {graph, values, .errors = ls_arena_new(arena, graph->node_count, sizeof *f.errors)};
    if (!f.errors || !contract_mentions(terms, LIBERTY_FOLDED_CONSTANTS))
        return f.errors;
    f.links = ls_arena_new(arena, graph->node_count, sizeof *f.links);
    if (!f.links)
        return NULL;
    for (size_t index = 0; index < graph->node_count; index++) {
        f.links[index].later = (later_folds){.least = 1, .most = 1};
        link_node(&f, terms, &graph->nodes[index], &f.links[index]);
    }
    for (size_t index = graph->node_count; index-- > 0;) {
        const ls_node *node = &graph->nodes[index];
        if (!f.links[index].takes_folds)
            continue;
        later_folds later = fold_node(&f, node, &f.links[index]);
        fold_link *before = &f.links[ls_graph_operand(graph, node, f.links[index].data)];
        if (!is_product(node->op))
            before->later = worse_of(before->later, later);
    }
    return f.errors;
}

allowed as_folded(ls_type type, fold_error error, allowed set) {
    double size = greater(fabs(set.low), fabs(set.high));
    if (!has_numbers(set) || isinf(size))
        return set;
    double lost = size > 0 ? size * error.relative + error.underflow : 0;
    if (!((size + lost) * error.gain <= ls_types[type].most))
        return EVERYTHING;
    return moved_by(keeping_sign(moved_by(set, lost), set), error.absolute);
}
