#include "lib/ref/loop.h"

#include "lib/ref/cell.h"
#include "lib/ref/scalar.h"

ls_status ls_ref_step(const ls_ref_state *state, int64_t index, ls_error *error) {
    const ls_shape *shape = &state->output->shape;
    ls_ref_coordinates coordinates = ls_ref_coordinates_of(shape, index);
    float cells[LS_MOST_ELEMENTWISE_PARENTS] = {0};
    for (int i = 0; i < ls_ops[state->op].arity; i++) {
        const ls_tensor *parent = state->parents[i];
        int64_t source = ls_ref_broadcast_index(&parent->shape, shape, &coordinates);
        ls_status status = ls_ref_read(parent, source, &cells[i], error);
        if (status != LS_OK)
            return status;
    }
    ls_type type = state->parents[ls_op_typed_parent(state->op)]->shape.type;
    float cell = ls_ref_elementwise(state->op, &(ls_ref_operands){cells, state->attrs, type});
    return ls_ref_write(state->output, index, cell, error);
}

ls_status ls_ref_loop(const ls_ref_state *state, int64_t steps, ls_error *error) {
    ls_status status = LS_OK;
    for (int64_t index = 0; status == LS_OK && index < steps; index++)
        status = ls_ref_step(state, index, error);
    return status;
}
