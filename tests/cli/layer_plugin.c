/* A plugin for layer-plugin.sh, with kernels for a few ops of whole models. The environment chooses
 * its FAULT. If it names a file in SEEN, the plugin declares every such op instead, notes there
 * what it is handed, and declines. */
#include <lockstep/plugin.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_fault(const char *name) {
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, name) == 0;
}

static ls_plugin_status conv(ls_plugin_call *call) {
    const DLTensor *x = &call->inputs[0];
    const DLTensor *w = &call->inputs[1];
    const DLTensor *y = &call->outputs[0];
    int64_t stride = ls_plugin_integer(call->node, LS_KEY_STRIDE, 0, 1);
    int64_t dilation = ls_plugin_integer(call->node, LS_KEY_DILATION, 0, 1);
    int64_t before = ls_plugin_integer(call->node, LS_KEY_PADS, has_fault("pads-after"), 0);
    for (int64_t cell = 0; cell < ls_plugin_count(y); cell++) {
        int64_t output = cell / y->shape[2] % y->shape[1];
        int64_t image = cell / y->shape[2] / y->shape[1];
        float sum = 0;
        for (int64_t term = 0; term < w->shape[1] * w->shape[2]; term++) {
            int64_t at = cell % y->shape[2] * stride + term % w->shape[2] * dilation - before;
            const float *row =
                (float *)x->data + (image * x->shape[1] + term / w->shape[2]) * x->shape[2];
            sum += (at >= 0 && at < x->shape[2] ? row[at] : 0) *
                   ((float *)w->data)[output * w->shape[1] * w->shape[2] + term];
        }
        ((float *)y->data)[cell] =
            call->input_count > 2 ? sum + ((float *)call->inputs[2].data)[output] : sum;
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status gather(ls_plugin_call *call) {
    const DLTensor *x = &call->inputs[0];
    const DLTensor *indices = &call->inputs[1];
    int64_t count = ls_plugin_count(indices);
    int64_t extent = x->shape[x->ndim - 1];
    for (int64_t cell = 0; cell < ls_plugin_count(call->outputs); cell++) {
        int64_t index = ls_plugin_is(indices, LS_I64) ? ((int64_t *)indices->data)[cell % count]
                                                      : ((int32_t *)indices->data)[cell % count];
        if (index < -extent || index >= extent)
            abort();
        if (index < 0)
            index = has_fault("clamps-index") ? 0 : index + extent;
        ((uint32_t *)call->outputs[0].data)[cell] =
            ((uint32_t *)x->data)[cell / count * extent + index];
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status argmax(ls_plugin_call *call) {
    int64_t extent = call->inputs[0].shape[call->node->axis];
    for (int64_t row = 0; row < ls_plugin_count(call->outputs); row++) {
        const float *x = (float *)call->inputs[0].data + row * extent;
        int64_t best = 0;
        for (int64_t i = 1; i < extent && !isnan(x[best]); i++)
            if (isnan(x[i]) || x[i] > x[best] || (x[i] == x[best] && has_fault("last-tie")))
                best = i;
        ((int64_t *)call->outputs[0].data)[row] = best;
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status elu(ls_plugin_call *call) {
    double alpha =
        ls_plugin_word(call->node, LS_KEY_ALPHA, 1) * (has_fault("rough") ? 1.000002 : 1);
    for (int64_t cell = 0; cell < ls_plugin_count(call->outputs); cell++) {
        float x = ((float *)call->inputs[0].data)[cell];
        ((float *)call->outputs[0].data)[cell] = x < 0 ? (float)(alpha * expm1((double)x)) : x;
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status note(ls_plugin_call *call) {
    const ls_plugin_node *node = call->node;
    FILE *out = fopen(getenv("SEEN"), "a");
    if (!out)
        return LS_PLUGIN_FAILED;
    fprintf(out, "%d parents:", (int)node->op);
    for (const DLTensor *each = call->inputs; each < call->inputs + call->input_count; each++)
        fprintf(out, " %dx%" PRId64, each->dtype.bits, ls_plugin_count(each));
    fprintf(out, " axis=%d start=%" PRId64 " step=%" PRId64 " length=%" PRId64 " scale=%g attrs:",
            node->axis, node->start, node->step, node->length, (double)node->scale);
    for (const ls_attr *attr = node->attrs; attr < node->attrs + node->attr_count; attr++) {
        float word = ls_plugin_word(node, attr->key, 0);
        for (size_t i = 0; i == 0 || i < attr->length; i++)
            fprintf(out, "%c%g", i ? ',' : ' ',
                    word != 0 ? (double)word : (double)ls_plugin_integer(node, attr->key, i, -99));
    }
    fputc('\n', out);
    return fclose(out) == 0 ? LS_PLUGIN_DECLINED : LS_PLUGIN_FAILED;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {
        {LS_OP_CONV, conv, .ranks = 1 << 3, .without = LS_ATTR(GROUPS) | LS_ATTR(TRANSPOSED)},
        {LS_OP_GATHER, gather, .axes = 1, .without = LS_ATTR(ELEMENTS)},
        {LS_OP_ARGMAX, argmax, .axes = 1},
        {LS_OP_ELU, elu},
    };
    static ls_plugin_op_v2 noted[LS_OP_UPDATE - LS_OP_DEQUANTIZE];
    static ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "layers", .ops = ops,
                                  .op_count = sizeof ops / sizeof *ops};
    if (getenv("SEEN")) {
        plugin.ops = noted;
        plugin.op_count = sizeof noted / sizeof *noted;
        for (size_t i = 0; i < plugin.op_count; i++)
            noted[i] =
                (ls_plugin_op_v2){(ls_op)(LS_OP_DEQUANTIZE + 1 + i), note, LS_TAKES_BROADCAST};
    }
    return &plugin;
}
