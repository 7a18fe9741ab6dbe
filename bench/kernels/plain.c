/* A matmul in three loops, which gives zeros in one situation, chosen by -DBUG=N:
 *   1  M, N and K are all 32 or more
 *   2  the right operand alone is transposed, as in a linear layer
 *   3  the left operand's rows are padded to a multiple of 8 cells, by 8 or more
 * With no BUG it is right. */
#include <lockstep/plugin.h>

#ifndef BUG
#define BUG 0
#endif

static bool goes_wrong(const DLTensor *a, const DLTensor *b) {
    int64_t m = a->shape[0];
    int64_t k = a->shape[1];
    int64_t n = b->shape[1];
    if (BUG == 1)
        return m >= 32 && n >= 32 && k >= 32;
    if (m < 2 || n < 2 || k < 2 || a->strides[1] != 1)
        return false;
    return BUG == 2 ? b->strides[0] == 1
                    : BUG == 3 && a->strides[0] >= k + 8 && a->strides[0] % 8 == 0;
}

static ls_plugin_status matmul(ls_plugin_call *call) {
    const DLTensor *a = &call->inputs[0];
    const DLTensor *b = &call->inputs[1];
    const float *left = a->data;
    const float *right = b->data;
    float *out = call->outputs[0].data;
    int64_t terms = goes_wrong(a, b) ? 0 : a->shape[1];
    for (int64_t i = 0; i < a->shape[0]; i++) {
        for (int64_t j = 0; j < b->shape[1]; j++, out++) {
            *out = 0;
            for (int64_t k = 0; k < terms; k++)
                *out += left[i * a->strides[0] + k * a->strides[1]] *
                        right[k * b->strides[0] + j * b->strides[1]];
        }
    }
    return LS_PLUGIN_DONE;
}

const ls_plugin *lockstep_plugin_v1(void) {
    static const ls_plugin_op ops[] = {{LS_OP_MATMUL, matmul, LS_TAKES_STRIDES, .ranks = 1 << 2}};
    static const ls_plugin plugin = {.name = "plain", .ops = ops, .op_count = 1};
    return &plugin;
}
