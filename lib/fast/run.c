/* Running a lowered program on the caller's tensors. */
#include "lib/fast/workspace.h"
#include "lib/tensor/error.h"

#include <stdlib.h>

typedef struct run {
    const ls_program *program;
    ls_machine machine;
    ls_workspace *space;
    ls_binding *bindings;
    ls_destination *destinations; /* Sorted by address, without the empty outputs. */
    size_t destination_count;
} run;

static ls_status check_inputs(const ls_program *program, const ls_tensor *const *inputs,
                              ls_error *error) {
    for (size_t i = 0; i < program->input_count; i++) {
        const ls_port *port = &program->inputs[i];
        if (!inputs || !inputs[i])
            return ls_fail(error, LS_BAD_ARGUMENT, "input %zu is NULL", i);
        if (!ls_shape_equal(&inputs[i]->shape, &port->shape))
            return ls_blame(error, port->node,
                            ls_fail(error, LS_SHAPE_MISMATCH,
                                    "input %zu has shape %s, but must have %s", i,
                                    ls_shape_format(&inputs[i]->shape).text,
                                    ls_shape_format(&port->shape).text));
        if (inputs[i]->shape.type != port->shape.type)
            return ls_blame(error, port->node,
                            ls_fail(error, LS_TYPE_MISMATCH, "input %zu is %s, but must be %s", i,
                                    ls_types[inputs[i]->shape.type].name,
                                    ls_types[port->shape.type].name));
    }
    return LS_OK;
}

static int by_address(const void *a, const void *b) {
    uintptr_t first = ((const ls_destination *)a)->region.start;
    uintptr_t second = ((const ls_destination *)b)->region.start;
    return (first > second) - (first < second);
}

static ls_status bind_outputs(run *r, ls_tensor *const *outputs, ls_error *error) {
    for (size_t i = 0; i < r->program->output_count; i++) {
        const ls_port *port = &r->program->outputs[i];
        ls_binding *bound = &r->bindings[port->buffer];
        if (!outputs[i]) {
            bound->created = ls_tensor_allocate(&port->shape, error);
            if (!bound->created)
                return LS_OUT_OF_MEMORY;
            bound->cells = bound->created->cells;
            continue;
        }
        ls_status status = ls_check_destination(outputs[i], &port->shape, error);
        if (status != LS_OK)
            return ls_blame(error, port->node, status);
        bound->cells = outputs[i]->cells;
        if (outputs[i]->count > 0)
            r->destinations[r->destination_count++] =
                (ls_destination){ls_region_of(outputs[i]), port->buffer};
    }
    qsort(r->destinations, r->destination_count, sizeof *r->destinations, by_address);
    for (size_t i = 1; i < r->destination_count; i++)
        if (ls_regions_overlap(r->destinations[i - 1].region, r->destinations[i].region))
            return ls_fail(error, LS_BAD_ARGUMENT, "two outputs share memory");
    return LS_OK;
}

/* Whether the last read of the input comes before `output` overwrites it. */
static bool is_read_in_time(const run *r, size_t input, const float *cells, size_t output) {
    size_t write = r->program->buffers[output].first_write;
    size_t reads_before = r->program->buffers[input].reads_before;
    if (reads_before != write + 1)
        return reads_before <= write;
    const ls_instruction *last = &r->program->instructions[write];
    for (int i = 0; i < last->operand_count; i++)
        if (last->operands[i] == input && !ls_pass_works_in_place(&last->pass, i))
            return false;
    return cells == r->bindings[output].cells;
}

static bool is_endangered(const run *r, size_t buffer, const ls_tensor *input) {
    ls_region region = ls_region_of(input);
    size_t low = 0; // becomes the first destination that ends past the input's start
    for (size_t high = r->destination_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (r->destinations[middle].region.end <= region.start)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < r->destination_count && r->destinations[low].region.start < region.end; low++)
        if (!is_read_in_time(r, buffer, input->cells, r->destinations[low].buffer))
            return true;
    return false;
}

/* The passes were planned for a dense input that stays as it is. Any other gets a dense copy. */
static bool bind_input(run *r, size_t buffer, const ls_tensor *input) {
    if (input->count == 0 || r->program->buffers[buffer].reads_before == 0)
        return true;
    ls_view view = ls_view_of(input);
    if (ls_view_is_dense(&view) && !is_endangered(r, buffer, input)) {
        r->bindings[buffer].cells = input->cells;
        return true;
    }
    if (!ls_workspace_house(r->space, r->program, buffer))
        return false;
    ls_pass pack = ls_pass_pack(&view);
    ls_pass_run(&pack, r->bindings[buffer].cells, (const float *[]){input->cells, NULL},
                &r->machine);
    return true;
}

static const float *cells_of(const run *r, size_t buffer) {
    const ls_buffer *planned = &r->program->buffers[buffer];
    return planned->role == LS_ROLE_CONST ? planned->cells : r->bindings[buffer].cells;
}

static bool has_overflow(const float *cells, int64_t count) {
    bool has = false;
    for (int64_t i = 0; i < count; i++)
        has |= ls_integer_of(cells[i]) == LS_I64_OVERFLOW;
    return has;
}

static ls_status execute(run *r, const ls_tensor *const *inputs, ls_error *error) {
    const ls_program *program = r->program;
    for (size_t i = 0; i < program->input_count; i++)
        if (!bind_input(r, program->inputs[i].buffer, inputs[i]))
            return ls_out_of_memory(error);

    for (size_t i = 0; i < program->instruction_count; i++) {
        const ls_instruction *instruction = &program->instructions[i];
        const ls_binding *out = &r->bindings[instruction->out];
        if (!out->cells && !ls_workspace_house(r->space, program, instruction->out))
            return ls_out_of_memory(error);
        const float *operands[LS_MOST_OPERANDS] = {0};
        for (int k = 0; k < instruction->operand_count; k++)
            operands[k] = cells_of(r, instruction->operands[k]);
        const ls_pass *pass = &instruction->pass;
        if (pass->kind == LS_PASS_CHECK &&
            ls_check_indices(&pass->check.plan, operands[0] + pass->offsets[LS_LEFT],
                             pass->check.extent, error) != LS_OK)
            return ls_blame(error, instruction->node, LS_BAD_INDEX);
        ls_pass_run(pass, out->cells, operands, &r->machine);
        if (pass->result_type == LS_I64 && out->cells &&
            has_overflow(out->cells, program->buffers[instruction->out].count))
            return ls_blame(error, instruction->node, ls_past_32_bits(error));
    }
    return LS_OK;
}

/* Hands the created outputs over, or frees them if `outputs` is NULL. */
static void finish(run *r, ls_tensor **outputs) {
    for (size_t i = 0; i < r->program->output_count; i++) {
        ls_tensor *created = r->bindings[r->program->outputs[i].buffer].created;
        if (created && outputs)
            outputs[i] = created;
        else
            ls_tensor_free(created);
        if (outputs)
            outputs[i]->shape.type = r->program->outputs[i].shape.type;
    }
    ls_workspace_leave(r->program, r->space);
}

ls_status ls_run(const ls_program *program, const ls_tensor *const *inputs, size_t input_count,
                 ls_tensor **outputs, size_t output_count, const ls_schedule *schedule,
                 ls_error *error) {
    if (!program || (output_count > 0 && !outputs))
        return ls_fail(error, LS_BAD_ARGUMENT, "the program or the outputs are NULL");
    if (input_count != program->input_count || output_count != program->output_count)
        return ls_fail(error, LS_BAD_ARGUMENT,
                       "the program has %zu inputs and %zu outputs, not %zu and %zu",
                       program->input_count, program->output_count, input_count, output_count);

    ls_workspace *space = ls_workspace_take(program);
    if (!space)
        return ls_out_of_memory(error);
    run r = {program, .space = space, .bindings = space->bindings,
             .destinations = space->destinations};
    ls_status status = check_inputs(program, inputs, error);
    if (status == LS_OK)
        status = ls_machine_from(&r.machine, schedule, error);
    if (status == LS_OK)
        status = bind_outputs(&r, outputs, error);
    if (status == LS_OK)
        status = execute(&r, inputs, error);
    finish(&r, status == LS_OK ? outputs : NULL);
    return status;
}
