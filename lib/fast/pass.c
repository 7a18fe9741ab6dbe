#include "lib/fast/pass.h"

#include "lib/fast/integer_folds.h"
#include "lib/fast/map.h"
#include "lib/fast/move.h"
#include "lib/fast/reduce.h"
#include "lib/fast/softmax.h"

#include <assert.h>

static ls_plan plan_dense_output(const ls_view *left, const ls_view *right) {
    ls_view out = ls_view_dense(&left->shape);
    return ls_plan_for(&out, left, right);
}

ls_pass ls_pass_for(ls_op op, const ls_attrs *attrs, ls_type operand_type, const ls_view *left,
                    const ls_view *right, const ls_shape *result) {
    ls_pass pass = {LS_PASS_MAP, op, operand_type, result->type,
                    .offsets = {0, left->offset, right ? right->offset : 0}};
    if (op == LS_OP_SUM && !ls_is_float(operand_type)) // Integers have one sum in any order.
        return (ls_pass){LS_PASS_REDUCE,
                         LS_OP_REDUCE_SUM,
                         operand_type,
                         result->type,
                         .offsets[LS_LEFT] = left->offset,
                         .lines = ls_lines_to_reduce(left, &(ls_attrs){.omitted = LS_KEY(AXES)})};
    switch (ls_ops[op].rule) {
    case LS_RULE_SCALAR:
        pass.kind = LS_PASS_SUM;
        if (ls_shape_count(&left->shape) > 0)
            pass.plan = plan_dense_output(left, NULL);
        break;
    case LS_RULE_REDUCE:
        pass.kind = LS_PASS_REDUCE;
        pass.lines = ls_lines_to_reduce(left, attrs);
        break;
    case LS_RULE_NORMALISE:
        pass.kind = LS_PASS_SOFTMAX;
        pass.lines = ls_lines_along(left, attrs->of[LS_KEY_AXIS].integer);
        break;
    case LS_RULE_MATMUL:
        pass.kind = LS_PASS_MATMUL;
        pass.product = ls_product_of(left, right, result);
        break;
    case LS_RULE_PAD:
        pass.kind = LS_PASS_PAD;
        pass.padding = ls_padding_of(attrs, left, result);
        break;
    case LS_RULE_GATHER:
        pass.kind = LS_PASS_GATHER;
        pass.gather = ls_gather_of(attrs, left, right, result);
        break;
    case LS_RULE_LOCATE:
    case LS_RULE_SCAN:
        pass.kind = LS_PASS_SCAN;
        pass.scan = ls_scan_of_fold(op, attrs, left);
        break;
    case LS_RULE_SCATTER:
    case LS_RULE_WINDOWS:
    case LS_RULE_SOURCE:
    case LS_RULE_RESHAPE:
    case LS_RULE_FLATTEN:
    case LS_RULE_BROADCAST:
    case LS_RULE_SWAP:
    case LS_RULE_PERMUTE:
    case LS_RULE_CONCAT:
    case LS_RULE_SLICE:
    case LS_RULE_COMPOSITE:
        assert(false); // These ops have no pass of their own.
        break;
    case LS_RULE_ELEMENTWISE:
        pass.attrs = *attrs;
        pass.attrs.of[LS_KEY_TYPE].integer = result->type;
        pass.plan = plan_dense_output(left, right);
    }
    return pass;
}

ls_pass ls_pass_pack(const ls_view *from) {
    return (ls_pass){LS_PASS_COPY, .offsets[LS_LEFT] = from->offset,
                     .plan = plan_dense_output(from, NULL)};
}

ls_pass ls_pass_check(const ls_shape *x, int64_t axis, const ls_view *indices) {
    return (ls_pass){
        LS_PASS_CHECK, .offsets[LS_LEFT] = indices->offset,
        .check = {plan_dense_output(indices, NULL), x->extents[(axis + x->rank) % x->rank]}};
}

ls_pass ls_pass_scatter(const ls_attrs *attrs, const ls_shape *x, const ls_view *indices,
                        const ls_view *updates) {
    return (ls_pass){LS_PASS_SCAN,
                     LS_OP_SCATTER,
                     x->type,
                     x->type,
                     .offsets = {0, indices->offset, updates->offset},
                     .scan = ls_scan_of_scatter(attrs, x, indices, updates)};
}

/* With the axis in front in both views, the part fills a leading slice of the whole. */
ls_pass ls_pass_concat_part(const ls_shape *whole, int64_t axis, const ls_view *part,
                            int64_t *start) {
    ls_view dense = ls_view_dense(whole);
    ls_view slice = ls_view_leading(&dense, axis);
    ls_view from = ls_view_leading(part, axis);
    slice.shape = from.shape;
    ls_pass pass = {LS_PASS_COPY, .offsets = {*start * slice.strides[0], from.offset},
                    .plan = ls_plan_for(&slice, &from, NULL)};
    *start += from.shape.extents[0];
    return pass;
}

bool ls_pass_works_in_place(const ls_pass *pass, int operand) {
    if (pass->kind == LS_PASS_CHAIN)
        return pass->chain.operands[operand].plan.slots[LS_LEFT] == LS_SLOT_OWN &&
               pass->chain.operands[operand].offset == 0;
    return pass->kind == LS_PASS_MAP && pass->plan.slots[LS_LEFT + operand] == LS_SLOT_OWN &&
           pass->offsets[LS_LEFT + operand] == 0;
}

void ls_pass_run(const ls_pass *pass, float *out, const float *const *operands,
                 const ls_machine *machine) {
    static const float absent = 0;
    out += pass->offsets[LS_OUT];
    const float *left = operands[0] ? operands[0] + pass->offsets[LS_LEFT] : &absent;
    const float *right = operands[1] ? operands[1] + pass->offsets[LS_RIGHT] : &absent;
    switch (pass->kind) {
    case LS_PASS_CHAIN:
        ls_chain_run(&pass->chain, out, operands, machine);
        break;
    case LS_PASS_MAP:
        ls_map_run(&(ls_map){&pass->plan,
                             ls_kernel_of(machine->kernels, pass->op,
                                          ls_arithmetic_of(pass->op, pass->operand_type)),
                             &pass->attrs, out, left, right},
                   machine);
        break;
    case LS_PASS_COPY:
        ls_copy_run(&pass->plan, out, left, machine);
        break;
    case LS_PASS_SUM:
        ls_sum_run(&pass->plan, out, left);
        break;
    case LS_PASS_REDUCE:
        if (ls_is_float(pass->operand_type))
            ls_reduce_run(pass->op, &pass->lines, out, left, machine);
        else
            ls_integer_reduce_run(pass->op, pass->result_type, &pass->lines, out, left, machine);
        break;
    case LS_PASS_PAD:
        ls_pad_run(&pass->padding, out, left, *right, machine);
        break;
    case LS_PASS_GATHER:
        ls_gather_run(&pass->gather, out, left, right, machine);
        break;
    case LS_PASS_SCAN:
        ls_scan_run(pass->op, pass->operand_type, &pass->scan, out, left, right, machine);
        break;
    case LS_PASS_CHECK:
        break;
    case LS_PASS_SOFTMAX:
        ls_softmax_run(pass->op, &pass->lines, out, left, machine);
        break;
    case LS_PASS_MATMUL:
        if (ls_is_float(pass->operand_type))
            ls_matmul_run(&pass->product, out, left, right, machine);
        else
            ls_integer_matmul_run(pass->result_type, &pass->product, out, left, right, machine);
        break;
    }
}
