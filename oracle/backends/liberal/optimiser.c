#include "oracle/backends/liberal/optimiser.h"

#include "lib/ir/verify.h"
#include "lib/ref/denote.h"
#include "lib/ref/shape_ops.h"
#include "lib/ref/terms.h"
#include "oracle/backends/liberal/rewrite.h"
#include "oracle/case/expect.h"
#include "oracle/support/status.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A node that would exceed this limit keeps the reference's value. */
    MOST_EXPRESSIONS = 1 << 19,
};

const excess_info overreaches[] = {
    [OVERREACH_SCALE] = {"scale", "moves a scale into a sum with only 17 of its bits right"},
    [OVERREACH_BIAS] = {"bias", "takes a bias out of a sum of n terms n - 1 times"},
    [OVERREACH_RELU] = {"relu", "moves a scale of either sign through a relu"},
    [OVERREACH_EXPAND] = {"expand", "multiplies two sums out, as in E[x^2] - E[x]^2"},
    [OVERREACH_NONE] = {0},
};

static overreach beyond;

typedef const expression *value;

typedef struct optimiser_program {
    const test_case *c;
    const ls_graph *graph;
} optimiser_program;

/* The state of one run. */
typedef struct pass {
    rewriter r;
    const ls_graph *graph;
    ls_tensor **tensors; /* by index */
    value **cells; /* Each node's cells as expressions, or NULL for a node that is not rewritten. */
} pass;

static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **lowered, ls_error *error) {
    (void)self;
    if (ls_verify_graph(graph, error) != LS_OK)
        return BACKEND_ERROR;
    optimiser_program *program = required(malloc(sizeof *program));
    *program = (optimiser_program){c, graph};
    return backend_lowered(lowered, program);
}

static value cell_of(pass *p, size_t index, int64_t cell) {
    return p->cells[index] ? p->cells[index][cell]
                           : rewrite_word(&p->r, p->tensors[index]->cells[cell]);
}

static bool is_arithmetic(value cell) {
    return cell->op == LS_OP_ADD || cell->op == LS_OP_MUL || cell->op == LS_OP_DIV ||
           cell->op == LS_OP_SUM;
}

static value paired_cell(pass *p, const ls_node *node, int64_t cell) {
    size_t left = ls_graph_operand(p->graph, node, 0);
    size_t right = ls_graph_operand(p->graph, node, node->parents.length - 1);
    const ls_shape *a = &p->tensors[left]->shape;
    const ls_shape *b = &p->tensors[right]->shape;
    if (node->op != LS_OP_MATMUL) {
        ls_ref_coordinates at = ls_ref_coordinates_of(&node->shape, cell);
        return rewrite_step(&p->r, node->op,
                            cell_of(p, left, ls_ref_broadcast_index(a, &node->shape, &at)),
                            cell_of(p, right, ls_ref_broadcast_index(b, &node->shape, &at)));
    }
    ls_ref_factors f = ls_ref_factors_of(a, b, &node->shape, cell);
    value *terms = rewrite_terms(&p->r, f.terms);
    // Every product of the cell is rewritten alike, so that they may have a factor in common.
    uint64_t drawn = p->r.drawn;
    for (int64_t k = 0; k < f.terms; k++) {
        p->r.drawn = drawn;
        terms[k] = rewrite_step(&p->r, LS_OP_MUL, cell_of(p, left, f.left + k),
                                cell_of(p, right, f.right + k * f.right_step));
    }
    return rewrite_sum(&p->r, terms, f.terms,
                       f.terms == 0 || !(is_arithmetic(cell_of(p, left, f.left)) ||
                                         is_arithmetic(cell_of(p, right, f.right))));
}

/* Leaves each result a quotient, so that the division can wait for a later product. */
static void normalise(rewriter *r, value *line, int64_t count) {
    value peak = rewrite_word(r, -INFINITY);
    for (int64_t i = 0; i < count; i++)
        peak = rewrite_step(r, LS_OP_MAX, peak, line[i]);
    float total = 0;
    for (int64_t i = 0; i < count; i++) {
        value shifted = rewrite_word(r, line[i]->word - peak->word);
        line[i] = rewrite_word(r, rewrite_step(r, LS_OP_EXP, shifted, shifted)->word);
        total += line[i]->word;
    }
    for (int64_t i = 0; i < count; i++)
        line[i] = rewrite_step(r, LS_OP_DIV, line[i], rewrite_word(r, total));
}

static void redo_lines(pass *p, const ls_node *node, value *out) {
    size_t parent = ls_graph_operand(p->graph, node, 0);
    ls_attrs attrs = node->op == LS_OP_SUM ? (ls_attrs){.omitted = 1U << LS_KEY_AXES} : node->attrs;
    ls_ref_split split = ls_ref_split_of(node->op, &attrs, &p->tensors[parent]->shape);
    int64_t count = ls_shape_count(&split.reduced);
    for (int64_t cell = 0, lines = ls_shape_count(&split.kept); cell < lines; cell++) {
        value *line = rewrite_terms(&p->r, count);
        for (int64_t i = 0; i < count; i++)
            line[i] = cell_of(p, parent, ls_ref_term_index(&split, cell, i));
        if (node->op == LS_OP_SOFTMAX) {
            normalise(&p->r, line, count);
            for (int64_t i = 0; i < count; i++)
                out[ls_ref_term_index(&split, cell, i)] = line[i];
            continue;
        }
        out[cell] = rewrite_sum(&p->r, line, count, false);
        if (node->op == LS_OP_REDUCE_MEAN)
            out[cell] =
                rewrite_step(&p->r, LS_OP_DIV, out[cell], rewrite_word(&p->r, (float)count));
    }
}

static bool is_rewritten(const pass *p, const ls_node *node) {
    if (node->implicit || ls_op_is_source(node->op) || node->op == LS_OP_CONCAT ||
        node->op == LS_OP_REDUCE_MAX || node->op == LS_OP_REDUCE_MIN ||
        node->op == LS_OP_LOG_SOFTMAX || node->op == LS_OP_CUMSUM || ls_op_indexes(node->op) ||
        (ls_op_is_elementwise(node->op) && ls_ops[node->op].keys))
        return false;
    const ls_tensor *first = p->tensors[ls_graph_operand(p->graph, node, 0)];
    double cells = (double)ls_shape_count(&node->shape);
    double terms = node->op == LS_OP_MATMUL
                       ? cells * (double)first->shape.extents[first->shape.rank - 1]
                       : (double)first->count;
    return cells > 0 && cells + terms < (double)p->r.room;
}

/* The rewrites are those of F32 arithmetic. Any other node keeps the reference's value. */
static bool is_in_f32(const ls_graph *graph, const ls_node *node) {
    bool is = node->shape.type == LS_F32 && !op_is_of_format_4(node->op);
    for (size_t i = 0; i < node->parents.length; i++)
        is &= graph->nodes[node->parents.items[i]].shape.type == LS_F32;
    return is;
}

/* Recomputes a node with rewrites. It already has the value that the reference gives for its
 * rewritten parents. */
static void redo_node(pass *p, size_t index) {
    const ls_node *node = &p->graph->nodes[index];
    ls_tensor *tensor = p->tensors[index];
    size_t parent = ls_graph_operand(p->graph, node, 0);
    value *out = rewrite_terms(&p->r, tensor->count);
    bool pairs = ls_op_is_elementwise(node->op) || node->op == LS_OP_MATMUL;
    if (!pairs && ls_op_folds(node->op))
        redo_lines(p, node, out);
    for (int64_t i = 0; i < tensor->count; i++) {
        if (pairs)
            out[i] = paired_cell(p, node, i);
        else if (!ls_op_folds(node->op))
            out[i] = cell_of(p, parent,
                             ls_ref_source_index(node->op, &node->attrs, &p->tensors[parent]->shape,
                                                 &node->shape, i));
        tensor->cells[i] = out[i]->word;
    }
    p->cells[index] = out;
}

static backend_status run(const void *lowered, const backend_request *request, ls_error *error) {
    const optimiser_program *program = lowered;
    const ls_graph *graph = program->graph;
    // Seeded by the case, so that a finding repeats.
    uint64_t seed = graph->node_count;
    if (request->input_count > 0)
        seed += digest_cells(request->inputs[0]->cells, request->inputs[0]->count);
    pass p = {{seed, 0, beyond, MOST_EXPRESSIONS}, graph};
    p.tensors = required(calloc(graph->node_count, sizeof(ls_tensor *)));
    p.cells = required(ls_arena_new(&p.r.arena, graph->node_count, sizeof(value *)));
    ls_status status = LS_OK;
    const ls_tensor *const *input = request->inputs;
    for (size_t index = 0; status == LS_OK && index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        status = ls_ref_eval_at(graph, index, ls_op_is_bound(node->op) ? *input++ : NULL, p.tensors,
                                error);
        if (status == LS_OK && is_in_f32(graph, node) && is_rewritten(&p, node))
            redo_node(&p, index);
    }
    for (size_t i = 0; status == LS_OK && i < request->output_count; i++)
        if (request->outputs[i]->count > 0)
            memcpy(request->outputs[i]->cells,
                   p.tensors[graph->index_of[program->c->outputs.items[i]]]->cells,
                   (size_t)request->outputs[i]->count * sizeof(float));
    ls_ref_values_free(graph, p.tensors);
    ls_arena_free(&p.r.arena);
    return backend_status_of(status);
}

const backend *optimiser_backend(const char *name) {
    static char full_name[BACKEND_NAME_BYTES];
    static const backend optimiser = {
        .name = full_name,
        .contract_name = "optimiser",
        .variant_name = sole_variant,
        .lower = lower,
        .run = run,
        .release = free,
    };
    for (beyond = 0; beyond < OVERREACH_NONE && strcasecmp(name, overreaches[beyond].name) != 0;
         beyond++) {
    }
    snprintf(full_name, sizeof full_name, "optimiser%s%s", name[0] ? ":" : "", name);
    return beyond < OVERREACH_NONE || !name[0] ? &optimiser : NULL;
}
