/* Lowering: a graph becomes passes over buffers. A node's value is a view of a buffer, so a node
 * that only rearranges cells emits nothing and is folded into the slot of whoever reads it. */
#include "lib/fast/uses.h"
#include "lib/fast/workspace.h"
#include "lib/ir/verify.h"
#include "lib/tensor/error.h"
#include "lib/tensor/storage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct value {
    size_t buffer;
    ls_view view;
} value;

/* The functions below that return bool fail only for lack of memory. */
typedef struct lowering {
    const ls_graph *graph;
    ls_program *program;
    value *values; /* by node index */
    ls_use *uses;
} lowering;

/* Gives `result` a dense buffer of its own. */
static bool add_buffer(ls_program *program, ls_role role, const ls_shape *shape, value *result) {
    ls_buffer *buffers =
        ls_arena_grow(&program->arena, program->buffers, program->buffer_count, sizeof *buffers);
    if (!buffers)
        return false;
    program->buffers = buffers;
    buffers[program->buffer_count] = (ls_buffer){
        .role = role, .count = ls_shape_count(shape), .first_write = program->instruction_count};
    result->buffer = program->buffer_count++;
    result->view = ls_view_dense(shape);
    return true;
}

static bool append(ls_program *program, const ls_instruction *instruction) {
    ls_instruction *instructions = ls_arena_grow(&program->arena, program->instructions,
                                                 program->instruction_count, sizeof *instructions);
    if (!instructions)
        return false;
    program->instructions = instructions;
    instructions[program->instruction_count++] = *instruction;
    for (int i = 0; i < instruction->operand_count; i++)
        program->buffers[instruction->operands[i]].reads_before = program->instruction_count;
    return true;
}

static bool emit(ls_program *program, ls_pass pass, const value *out, const value *left,
                 const value *right) {
    return append(program,
                  &(ls_instruction){
                      pass, out->buffer, {left->buffer, right ? right->buffer : 0}, right ? 2 : 1});
}

/* Copies `from` in row-major order to a new buffer, as a value of `shape`. */
static bool pack(ls_program *program, const value *from, const ls_shape *shape, value *result) {
    return add_buffer(program, LS_ROLE_SCRATCH, shape, result) &&
           (ls_shape_count(shape) == 0 ||
            emit(program, ls_pass_pack(&from->view), result, from, NULL));
}

static bool lower_input(ls_program *program, const ls_node *node, value *result) {
    ls_port *inputs =
        ls_arena_grow(&program->arena, program->inputs, program->input_count, sizeof *inputs);
    if (!inputs || !add_buffer(program, LS_ROLE_INPUT, &node->shape, result))
        return false;
    program->inputs = inputs;
    inputs[program->input_count++] = (ls_port){node->shape, result->buffer, node->id};
    return true;
}

static bool add_const(ls_program *program, const ls_shape *shape, const float *cells,
                      value *result) {
    if (!add_buffer(program, LS_ROLE_CONST, shape, result))
        return false;
    ls_buffer *buffer = &program->buffers[result->buffer];
    buffer->cells = ls_storage_new(buffer->count);
    if (buffer->cells)
        memcpy(buffer->cells, cells, (size_t)buffer->count * sizeof(float));
    return buffer->cells != NULL;
}

static const value *parent_of(const lowering *state, const ls_node *node, size_t parent) {
    return &state->values[node->parents.items[parent]];
}

static bool lower_concat(lowering *state, const ls_node *node, const value *result) {
    int64_t axis = node->attrs.of[LS_KEY_AXIS].integer;
    int64_t start = 0;
    for (size_t i = 0; i < node->parents.length; i++) {
        const value *part = parent_of(state, node, i);
        if (ls_shape_count(&part->view.shape) > 0 &&
            !emit(state->program, ls_pass_concat_part(&node->shape, axis, &part->view, &start),
                  result, part, NULL))
            return false;
    }
    return true;
}

/* Replaces the F32 result of a fold by its cast to the type of `shape`. */
static bool round_fold(ls_program *program, const ls_shape *shape, value *result) {
    value wide = *result;
    return add_buffer(program, LS_ROLE_SCRATCH, shape, result) &&
           emit(program, ls_pass_for(LS_OP_CAST, &(ls_attrs){0}, LS_F32, &wide.view, NULL, shape),
                result, &wide, NULL);
}

/* The kernels would give an infinity, which not every narrow float has. */
static bool lower_extreme_of_nothing(ls_program *program, const ls_node *node, value *result) {
    float cell = (node->op == LS_OP_REDUCE_MAX ? -1.0F : 1.0F) * ls_top_of(node->shape.type);
    if (!add_const(program, &(ls_shape){.type = node->shape.type}, &cell, result))
        return false;
    result->view = ls_view_broadcast(&result->view, &node->shape);
    return true;
}

static bool emit_for(ls_program *program, const ls_node *node, ls_pass pass, const value *out,
                     const value *left, const value *right) {
    if (!emit(program, pass, out, left, right))
        return false;
    program->instructions[program->instruction_count - 1].node = node->id;
    return true;
}

static bool check_indices(lowering *state, const ls_node *node, const value *result) {
    const value *indices = parent_of(state, node, 1);
    return ls_shape_count(&indices->view.shape) == 0 ||
           emit_for(state->program, node,
                    ls_pass_check(&parent_of(state, node, 0)->view.shape,
                                  node->attrs.of[LS_KEY_AXIS].integer, &indices->view),
                    result, indices, NULL);
}

static bool lower_scatter(lowering *state, const ls_node *node, value *result) {
    ls_program *program = state->program;
    const value *indices = parent_of(state, node, 1);
    const value *updates = parent_of(state, node, 2);
    if (!pack(program, parent_of(state, node, 0), &node->shape, result) ||
        !check_indices(state, node, result))
        return false;
    if (ls_shape_count(&indices->view.shape) > 0 &&
        !emit_for(program, node,
                  ls_pass_scatter(&node->attrs, &node->shape, &indices->view, &updates->view),
                  result, indices, updates))
        return false;
    return !node->attrs.of[LS_KEY_ADD].integer || !ls_is_narrow_float(node->shape.type) ||
           round_fold(program, &node->shape, result);
}

/* Whether the node is the step of a convolution that makes a matrix of its windows. That step is
 * left out: its value stays the view of the windows, which the matmul reads as it goes. */
static bool is_window_matrix(const ls_graph *graph, const ls_node *node) {
    return node->within == LS_OP_CONV && node->op == LS_OP_RESHAPE &&
           ls_shape_count(&node->shape) > 0 &&
           graph->nodes[node->parents.items[0]].op == LS_OP_PERMUTE &&
           graph->nodes[node->parents.items[0]].id == node->id;
}

static bool lower_convolution(lowering *state, const ls_node *node, value *result) {
    ls_program *program = state->program;
    const value *weights = parent_of(state, node, 0);
    const value *windows = parent_of(state, node, 1);
    ls_unfolding *unfolding = ls_arena_new(&program->arena, 1, sizeof *unfolding);
    if (!unfolding || !add_buffer(program, LS_ROLE_SCRATCH, &node->shape, result))
        return false;
    ls_pass pass = {
        LS_PASS_MATMUL,
        LS_OP_MATMUL,
        ls_operand_type(state->graph, node),
        node->shape.type,
        .offsets = {0, weights->view.offset, windows->view.offset},
        .product = ls_product_of_windows(&weights->view, &windows->view, &node->shape, unfolding)};
    return emit(program, pass, result, weights, windows);
}

static bool lower_op(lowering *state, const ls_node *node, value *result) {
    ls_program *program = state->program;
    const value *left = parent_of(state, node, 0);
    if ((node->op == LS_OP_REDUCE_MAX || node->op == LS_OP_REDUCE_MIN) &&
        ls_is_narrow_float(node->shape.type) && ls_shape_count(&left->view.shape) == 0)
        return lower_extreme_of_nothing(program, node, result);
    if (node->op == LS_OP_SCATTER)
        return lower_scatter(state, node, result);
    if (node->op == LS_OP_MATMUL &&
        is_window_matrix(state->graph, &state->graph->nodes[node->parents.items[1]]))
        return lower_convolution(state, node, result);
    *result = *left;
    if (is_window_matrix(state->graph, node) ||
        ls_view_apply(&result->view, node->op, &node->attrs, &node->shape))
        return true;
    if (node->op == LS_OP_RESHAPE || node->op == LS_OP_FLATTEN)
        return pack(program, left, &node->shape, result);

    if (!add_buffer(program, LS_ROLE_SCRATCH, &node->shape, result))
        return false;
    if (node->op == LS_OP_CONCAT)
        return lower_concat(state, node, result);
    const value *right = node->parents.length > 1 ? parent_of(state, node, 1) : NULL;
    ls_pass pass = ls_pass_for(node->op, &node->attrs, ls_operand_type(state->graph, node),
                               &left->view, right ? &right->view : NULL, &node->shape);
    if ((node->op == LS_OP_GATHER && !check_indices(state, node, result)) ||
        !emit_for(program, node, pass, result, left, right))
        return false;
    return !ls_op_folds(node->op) || !ls_is_narrow_float(node->shape.type) ||
           round_fold(program, &node->shape, result);
}

static bool lower_chain(lowering *state, size_t root, value *result) {
    ls_program *program = state->program;
    const ls_shape *shape = &state->graph->nodes[root].shape;
    ls_view out = ls_view_dense(shape);
    ls_outline outline;
    ls_outline_chain(&outline, state->graph, state->uses, root);
    ls_step *steps =
        ls_arena_copy(&program->arena, outline.steps, (size_t)outline.step_count, sizeof *steps);
    ls_operand *operands =
        ls_arena_new(&program->arena, (size_t)outline.operand_count, sizeof *operands);
    ls_instruction made = {
        {LS_PASS_CHAIN, .chain = {outline.step_count, outline.operand_count, steps, operands}},
        .operand_count = outline.operand_count};
    if (!steps || !operands)
        return false;
    for (int i = 0, walked = 0; i < outline.operand_count; i++) {
        const value *written = &state->values[outline.operands[i]];
        value read = *written;
        walked += ls_plan_for(&out, &read.view, NULL).slots[LS_LEFT] == LS_SLOT_WALKED;
        if (walked > LS_MOST_WALKED && !pack(program, written, shape, &read))
            return false;
        walked -= walked > LS_MOST_WALKED;
        operands[i] = (ls_operand){ls_plan_for(&out, &read.view, NULL), read.view.offset};
        made.operands[i] = read.buffer;
    }
    if (!add_buffer(program, LS_ROLE_SCRATCH, shape, result))
        return false;
    made.out = result->buffer;
    return append(program, &made);
}

static bool lower_node(lowering *state, size_t index) {
    const ls_node *node = &state->graph->nodes[index];
    const ls_use *use = &state->uses[index];
    value *result = &state->values[index];
    if (ls_op_is_bound(node->op))
        return lower_input(state->program, node, result);
    if (!use->is_needed || use->root != index)
        return true;
    if (ls_shape_count(&node->shape) == 0)
        return add_buffer(state->program, LS_ROLE_SCRATCH, &node->shape, result);
    if (node->op == LS_OP_CONST)
        return add_const(state->program, &node->shape, node->cells, result);
    if (ls_op_is_composite(node->op)) {
        *result = state->values[node->result];
        return true;
    }
    bool has_third = ls_op_is_elementwise(node->op) && node->parents.length > 2;
    return use->length > 1 || has_third ? lower_chain(state, index, result)
                                        : lower_op(state, node, result);
}

/* An output is computed straight into the caller's tensor where its value fills a scratch buffer
 * in order, and is copied there otherwise. */
static bool lower_output(lowering *state, int64_t id, ls_port *port) {
    ls_program *program = state->program;
    const value *found = &state->values[state->graph->index_of[id]];
    const ls_shape *shape = &ls_graph_node(state->graph, id)->shape;
    value result = *found;
    const ls_buffer *holder = &program->buffers[found->buffer];
    bool claimable = holder->role == LS_ROLE_SCRATCH && holder->count == ls_shape_count(shape) &&
                     ls_view_is_dense(&found->view);
    if (!claimable && !pack(program, found, shape, &result))
        return false;
    program->buffers[result.buffer].role = LS_ROLE_OUTPUT;
    *port = (ls_port){*shape, result.buffer, id};
    return true;
}

static bool lower_graph(lowering *state, const int64_t *outputs, size_t output_count) {
    ls_program *program = state->program;
    for (size_t index = 0; index < state->graph->node_count; index++)
        if (!lower_node(state, index))
            return false;
    program->outputs = ls_arena_new(&program->arena, output_count, sizeof(ls_port));
    program->output_count = output_count;
    for (size_t i = 0; program->outputs && i < output_count; i++)
        if (!lower_output(state, outputs[i], &program->outputs[i]))
            return false;
    program->spare = ls_arena_new(&program->arena, 1, sizeof *program->spare);
    return program->outputs && program->spare && ls_plan_rooms(program);
}

/* Verifying checks the id and the shape of every parent, so binding one cannot fail later. */
static ls_status check_request(const ls_graph *graph, const int64_t *outputs, size_t output_count,
                               ls_error *error) {
    if (!graph || (output_count > 0 && !outputs))
        return ls_fail(error, LS_BAD_ARGUMENT, "the graph or the outputs are NULL");
    ls_status status = ls_verify_graph(graph, error);
    for (size_t i = 0; status == LS_OK && i < output_count; i++)
        if ((uint64_t)outputs[i] >= graph->id_count)
            return ls_fail(error, LS_BAD_ARGUMENT, "the graph has no node %" PRId64 " to output",
                           outputs[i]);
    return status;
}

ls_program *ls_lower(const ls_graph *graph, const int64_t *outputs, size_t output_count,
                     ls_error *error) {
    if (check_request(graph, outputs, output_count, error) != LS_OK)
        return NULL;
    value *values = calloc(graph->node_count, sizeof *values);
    lowering state = {graph, calloc(1, sizeof(ls_program)), values,
                      ls_find_uses(graph, outputs, output_count)};
    if (!state.program || !values || !state.uses || !lower_graph(&state, outputs, output_count)) {
        ls_out_of_memory(error);
        ls_program_free(state.program);
        state.program = NULL;
    }
    free(values);
    free(state.uses);
    return state.program;
}

void ls_program_free(ls_program *program) {
    if (!program)
        return;
    if (program->spare)
        ls_workspace_leave(program, NULL);
    for (size_t i = 0; i < program->buffer_count; i++)
        free(program->buffers[i].cells);
    ls_arena_free(&program->arena);
    free(program);
}
