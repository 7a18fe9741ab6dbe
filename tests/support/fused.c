#include "tests/support/fused.h"

#include <math.h>

fused_flaw the_fused_flaw;

static ls_plugin_status silu(ls_plugin_call *call) {
    const float *x = call->inputs[0].data;
    float *out = call->outputs[0].data;
    double scale = the_fused_flaw == FUSED_SILU_OFF ? 1 + 24 * 0x1p-23 : 1;
    for (int64_t i = 0; i < ls_plugin_count(call->outputs); i++)
        out[i] = (float)(x[i] * (1 / (1 + exp(-(double)x[i]))) * scale);
    return LS_PLUGIN_DONE;
}

static float word_or_one(const ls_plugin_node *node, ls_key key) {
    return ls_plugin_attr(node, key) ? ls_plugin_attr(node, key)->word : 1;
}

static bool is_set(const ls_plugin_node *node, ls_key key) {
    return ls_plugin_attr(node, key) && ls_plugin_attr(node, key)->integer;
}

static float bias_at(const DLTensor *bias, const DLTensor *out, int64_t cell) {
    int64_t offset = 0;
    for (int place = 1; place <= bias->ndim; place++) {
        int64_t extent = out->shape[out->ndim - place];
        if (bias->shape[bias->ndim - place] > 1)
            offset += cell % extent * bias->strides[bias->ndim - place];
        cell /= extent;
    }
    float word = ((const float *)bias->data)[offset];
    if (the_fused_flaw != FUSED_BIAS_IN_HALF || !isnormal(word))
        return word;
    return ldexpf(truncf(ldexpf(word, 10 - ilogbf(word))), ilogbf(word) - 10);
}

/* As in BLAS, the sum starts from the bias, and alpha goes into each term. */
static ls_plugin_status linear(ls_plugin_call *call) {
    const DLTensor *x = &call->inputs[0];
    const DLTensor *w = &call->inputs[1];
    const DLTensor *out = call->outputs;
    bool trans_x = is_set(call->node, LS_KEY_TRANS_X);
    bool trans_w = is_set(call->node, LS_KEY_TRANS_W);
    float alpha = word_or_one(call->node, LS_KEY_ALPHA);
    float beta = the_fused_flaw == FUSED_BETA_IGNORED ? 1 : word_or_one(call->node, LS_KEY_BETA);
    int64_t terms = w->shape[!trans_w];
    int64_t columns = w->shape[trans_w];
    for (int64_t cell = 0; cell < ls_plugin_count(out); cell++) {
        int64_t row = cell / columns;
        int64_t column = cell % columns;
        float sum =
            call->input_count > 2 && beta != 0 ? beta * bias_at(&call->inputs[2], out, cell) : 0;
        for (int64_t k = 0; k < terms; k++) {
            float a = ((const float *)x->data)[trans_x ? k * x->shape[1] + row : row * terms + k];
            float b = ((const float *)w->data)[trans_w ? k * columns + column : column * terms + k];
            sum = fmaf(alpha * a, b, sum);
        }
        ((float *)out->data)[cell] = sum;
    }
    return LS_PLUGIN_DONE;
}

static const ls_plugin_op ops[] = {{LS_OP_SILU, silu}, {LS_OP_LINEAR, linear}};
const ls_plugin fused_plugin = {.name = "fused", .ops = ops, .op_count = 2};
