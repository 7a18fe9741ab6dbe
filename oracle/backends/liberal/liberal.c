#include "oracle/backends/liberal/liberal.h"

#include "lib/ir/verify.h"
#include "lib/ref/denote.h"
#include "lib/ref/terms.h"
#include "lib/tensor/error.h"
#include "oracle/backends/liberal/arithmetic.h"
#include "oracle/backends/liberal/fused.h"
#include "oracle/backends/liberal/types.h"
#include "oracle/case/expect.h"
#include "oracle/support/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const excess_info excesses[] = {
    [EXCESS_NAN] = {"any-nan", "gives infinity for some NaNs"},
    [EXCESS_ZERO] = {"zero-sign", "gives the least subnormal for some zeros"},
    [EXCESS_FLUSH] = {"flush-subnormals", "also flushes the first few normal numbers"},
    [EXCESS_FMA] = {"fma", "fuses a product whose factor is one ulp off"},
    [EXCESS_RECIPROCAL] = {"reciprocal", "multiplies by a reciprocal that is one ulp off"},
    [EXCESS_ORDER] = {"any-order", "drops one term of a sum of over 4096"},
    [EXCESS_ULP] = {"ulp", "lets its functions be 5 ulp off"},
    [EXCESS_ABSOLUTE] = {"absolute", "lets tanh, erf, sin and cos be 1.1e-7 off"},
    [EXCESS_SOFTMAX] = {"softmax", "has a softmax whose sum is 32 ulp off"},
    [EXCESS_RANGE] = {"range", "lets its 4 ulp take a function such as tanh past 1"},
    [EXCESS_SIGN] = {"sign", "lets its 1e-7 give a function such as tanh the other sign"},
    [EXCESS_MOVE] = {"move", "takes its liberties with cells that it only moves"},
    [EXCESS_TRUNCATION] = {"truncation", "truncates to a narrow float"},
    [EXCESS_NARROW_FLUSH] = {"narrow-flush", "also flushes the subnormals of a narrow float"},
    [EXCESS_UNDEFINED_CAST] = {"undefined-cast", "also spoils a cast to the largest integer"},
    [EXCESS_VARIANCE] = {"variance", "takes a norm's variance as E[x^2] - E[x]^2"},
    [EXCESS_ATTENTION] = {"attention", "keeps 14 bits of the factor that rescales an attention"},
    [EXCESS_PLACE] = {"place", "keeps 18 bits of the scale of a resize"},
    [EXCESS_NONE] = {0},
};

static excess beyond;

typedef struct liberal_program {
    const test_case *c;
    const ls_graph *graph;
} liberal_program;

/* The state of one run. Running out of memory during a run ends the process. */
typedef struct liberal_run {
    liberal_choices w;
    const ls_graph *graph;
    ls_arena arena;
    ls_tensor **values; /* by index */
    term **terms;       /* The words of `values`, each with the product that it was rounded from. */
} liberal_run;

static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **lowered, ls_error *error) {
    (void)self;
    if (ls_verify_graph(graph, error) != LS_OK)
        return BACKEND_ERROR;
    liberal_program *program = required(malloc(sizeof *program));
    *program = (liberal_program){c, graph};
    return backend_lowered(lowered, program);
}

static term *new_terms(liberal_run *o, int64_t count) {
    return required(ls_arena_new(&o->arena, (size_t)count, sizeof(term)));
}

static void redo_lines(liberal_run *o, const ls_node *node, size_t parent, term *out) {
    const ls_shape *shape = &o->values[parent]->shape;
    ls_attrs attrs = node->op == LS_OP_SUM ? (ls_attrs){.omitted = 1U << LS_KEY_AXES} : node->attrs;
    ls_ref_split split = ls_ref_split_of(node->op, &attrs, shape);
    int64_t count = ls_shape_count(&split.reduced);
    term *line = new_terms(o, count);
    for (int64_t cell = 0, lines = ls_shape_count(&split.kept); cell < lines; cell++) {
        for (int64_t i = 0; i < count; i++)
            line[i] = o->terms[parent][ls_ref_term_index(&split, cell, i)];
        if (ls_ops[node->op].rule != LS_RULE_NORMALISE && node->op != LS_OP_CUMSUM) {
            out[cell] = (term){liberal_reduce(&o->w, node->op, line, count)};
            continue;
        }
        if (node->op == LS_OP_CUMSUM)
            liberal_scan(&o->w, line, count);
        else
            liberal_softmax(&o->w, node->op, line, count);
        for (int64_t i = 0; i < count; i++)
            out[ls_ref_term_index(&split, cell, i)] = line[i];
    }
}

static void redo_pairs(liberal_run *o, const ls_node *node, size_t left, size_t right, term *out) {
    const ls_shape *a = &o->values[left]->shape;
    const ls_shape *b = &o->values[right]->shape;
    term *products = node->op == LS_OP_MATMUL ? new_terms(o, a->extents[a->rank - 1]) : NULL;
    for (int64_t cell = 0, count = ls_shape_count(&node->shape); cell < count; cell++) {
        if (!products) {
            ls_ref_coordinates at = ls_ref_coordinates_of(&node->shape, cell);
            out[cell] =
                liberal_elementwise(&o->w, node->op, &node->attrs,
                                    o->terms[left][ls_ref_broadcast_index(a, &node->shape, &at)],
                                    o->terms[right][ls_ref_broadcast_index(b, &node->shape, &at)]);
            continue;
        }
        ls_ref_factors f = ls_ref_factors_of(a, b, &node->shape, cell);
        for (int64_t k = 0; k < f.terms; k++)
            products[k] = liberal_elementwise(&o->w, LS_OP_MUL, NULL, o->terms[left][f.left + k],
                                              o->terms[right][f.right + k * f.right_step]);
        out[cell] = (term){liberal_reduce(&o->w, node->op, products, f.terms)};
    }
}

static void redo_cast(liberal_run *o, const ls_tensor *from, ls_tensor *value) {
    for (int64_t i = 0; i < value->count; i++)
        value->cells[i] = liberal_cast(&o->w, from->shape.type, from->cells[i], value->shape.type,
                                       value->cells[i]);
}

static void store(liberal_run *o, ls_tensor *value, term *out) {
    for (int64_t i = 0; i < value->count; i++) {
        value->cells[i] = out[i].word;
        if (value->shape.type == LS_F32)
            continue;
        value->cells[i] = liberal_stored(&o->w, value->shape.type, out[i].word);
        out[i] = liberal_passed_on(&o->w, out[i], value->cells[i]);
    }
}

static bool try_fused(liberal_run *o, const ls_node *node, term *out) {
    if (!has_fused_kernel(node) || liberal_roll(&o->w, 4) == 0)
        return false;
    fused_operand parents[LS_MOST_EXPANDED_PARENTS] = {0};
    for (size_t i = 0; i < node->parents.length; i++) {
        size_t parent = ls_graph_operand(o->graph, node, i);
        parents[i] = (fused_operand){&o->values[parent]->shape, o->terms[parent]};
    }
    run_fused_kernel(&o->w, node, parents, out);
    return true;
}

/* Recomputes a node with liberties. It already has the reference's value, which is right for the
 * ops that only move cells and for those on integers. */
static void redo_node(liberal_run *o, size_t index) {
    const ls_node *node = &o->graph->nodes[index];
    ls_tensor *value = o->values[index];
    term *out = o->terms[index] = new_terms(o, value->count);
    if (value->count == 0)
        return;
    if (try_fused(o, node, out)) {
        store(o, value, out);
        return;
    }
    if (node->op == LS_OP_CAST)
        redo_cast(o, o->values[ls_graph_operand(o->graph, node, 0)], value);
    bool keeps_words =
        node->shape.type != LS_F32 &&
        !(ls_is_float(node->shape.type) && (ls_op_rounds(node->op) || ls_op_folds(node->op)));
    keeps_words |= (node->op == LS_OP_REDUCE_MAX || node->op == LS_OP_REDUCE_MIN) &&
                   o->values[ls_graph_operand(o->graph, node, 0)]->count == 0;
    if (keeps_words || node->op == LS_OP_CAST || node->op == LS_OP_WHERE ||
        ls_op_is_composite(node->op)) {
        for (int64_t i = 0; i < value->count; i++)
            out[i].word = value->cells[i];
        return;
    }
    if (ls_op_is_elementwise(node->op) || node->op == LS_OP_MATMUL)
        redo_pairs(o, node, ls_graph_operand(o->graph, node, 0),
                   ls_graph_operand(o->graph, node, node->parents.length - 1), out);
    else if (ls_op_folds(node->op))
        redo_lines(o, node, ls_graph_operand(o->graph, node, 0), out);
    else
        for (int64_t i = 0; i < value->count; i++)
            out[i].word =
                ls_op_is_source(node->op) ? value->cells[i] : liberal_move(&o->w, value->cells[i]);
    store(o, value, out);
}

static backend_status run(const void *lowered, const backend_request *request, ls_error *error) {
    const liberal_program *program = lowered;
    const ls_graph *graph = program->graph;
    // Seeded by the case, so that a finding repeats.
    liberal_run o = {
        {digest_cells(request->inputs[0]->cells, request->inputs[0]->count) + graph->node_count, 0,
         beyond},
        graph};
    o.values = required(calloc(graph->node_count, sizeof(ls_tensor *)));
    o.terms = required(ls_arena_new(&o.arena, graph->node_count, sizeof(term *)));
    ls_status status = LS_OK;
    const ls_tensor *const *input = request->inputs;
    for (size_t index = 0; status == LS_OK && index < graph->node_count; index++) {
        status =
            ls_ref_eval_at(graph, index, ls_op_is_bound(graph->nodes[index].op) ? *input++ : NULL,
                           o.values, error);
        if (status == LS_OK && !graph->nodes[index].implicit)
            redo_node(&o, index);
    }
    for (size_t i = 0; status == LS_OK && i < request->output_count; i++)
        if (request->outputs[i]->count > 0)
            memcpy(request->outputs[i]->cells,
                   o.values[graph->index_of[program->c->outputs.items[i]]]->cells,
                   (size_t)request->outputs[i]->count * sizeof(float));
    ls_ref_values_free(graph, o.values);
    ls_arena_free(&o.arena);
    // The integer that an undefined cast gives may overflow later, or be no index.
    if (o.w.has_cast_freely && (status == LS_PAST_32_BITS || status == LS_BAD_INDEX))
        return BACKEND_DECLINED;
    return backend_status_of(status);
}

const backend *liberal_backend(const char *name) {
    static char full_name[BACKEND_NAME_BYTES];
    static const backend liberal = {
        .name = full_name,
        .contract_name = "loose",
        .takes_composites = true,
        .variant_name = sole_variant,
        .lower = lower,
        .run = run,
        .release = free,
    };
    for (beyond = 0; beyond < EXCESS_NONE && strcasecmp(name, excesses[beyond].name) != 0;
         beyond++) {
    }
    snprintf(full_name, sizeof full_name, "liberal%s%s", name[0] ? ":" : "", name);
    return beyond < EXCESS_NONE || !name[0] ? &liberal : NULL;
}
