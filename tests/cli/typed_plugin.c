/* A plugin for typed-plugin.sh, which copies, widens and multiplies tensors of any type and layout.
 * The environment chooses its FAULT, its SLACK, its ALIGNMENT, and whether it takes WHOLE graphs.
 */
#include <lockstep/plugin.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static ls_plugin_v2 plugin;

static bool has_fault(const char *name) {
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, name) == 0;
}

static unsigned number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? (unsigned)strtoul(text, NULL, 10) : 0;
}

static size_t size_of(const DLTensor *tensor) {
    return tensor->dtype.bits / 8U;
}

static char *cell(const DLTensor *tensor, int64_t index) {
    int64_t offset = 0;
    for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
        offset += index % tensor->shape[axis] * tensor->strides[axis];
        index /= tensor->shape[axis];
    }
    return (char *)tensor->data + offset * (int64_t)size_of(tensor);
}

/* The byte after the cell that lies last in memory. */
static volatile char *end_of(const DLTensor *tensor) {
    char *first = cell(tensor, 0);
    char *last = cell(tensor, ls_plugin_count(tensor) - 1);
    return (last > first ? last : first) + size_of(tensor);
}

static double finite_float(uint64_t bits, int exponent_bits, int fraction_bits) {
    int exponent = (int)(bits >> fraction_bits) & ((1 << exponent_bits) - 1);
    uint64_t fraction = bits & ((1U << fraction_bits) - 1);
    double size = ldexp((double)(fraction + (exponent ? 1U << fraction_bits : 0)),
                        (exponent ? exponent : 1) - (1 << (exponent_bits - 1)) + 1 - fraction_bits);
    return bits >> (exponent_bits + fraction_bits) ? -size : size;
}

/* The codes are written out, so that a wrong one in the header shows. */
static double number_at(const DLTensor *tensor, const char *at) {
    uint64_t bits = 0;
    memcpy(&bits, at, size_of(tensor));
    switch (tensor->dtype.code * 100 + tensor->dtype.bits) {
    case 8:
        return (int8_t)bits;
    case 32:
        return (int32_t)bits;
    case 64:
        return (double)(int64_t)bits;
    case 108:
    case 608:
        return (double)bits;
    case 216:
        return finite_float(bits, 5, 10);
    case 232:
        return finite_float(bits, 8, 23);
    case 416:
        return finite_float(bits, 8, 7);
    case 1008:
        return finite_float(bits, 4, 3);
    case 1208:
        return finite_float(bits, 5, 2);
    default:
        abort();
    }
}

/* Fails unless the tensor has the alignment and the slack that were declared. */
static void use_what_was_promised(const DLTensor *tensor) {
    if ((uintptr_t)tensor->data % (plugin.alignment ? plugin.alignment : size_of(tensor)))
        abort();
    for (unsigned i = 0; i < plugin.slack; i++)
        (void)end_of(tensor)[i];
}

static void misbehave(const DLTensor *x, const DLTensor *y) {
    if (has_fault("reads-past-input"))
        (void)end_of(x)[plugin.slack];
    if (has_fault("reads-before-input"))
        (void)((volatile char *)x->data)[-1];
    if (has_fault("writes-past-output"))
        *end_of(y) = 0;
    if (has_fault("writes-back-past-output"))
        *end_of(y) = *end_of(y);
    if (has_fault("copies-past-output"))
        *end_of(y) = *end_of(x);
    if (has_fault("changes-input"))
        end_of(x)[-1] ^= 1;
    if (has_fault("clears-in-place") && x->data == y->data)
        memset(y->data, 0, size_of(y));
}

static void copy_cells(const DLTensor *x, const DLTensor *y) {
    int64_t count = ls_plugin_count(x);
    if (count == 0)
        return;
    use_what_was_promised(x);
    use_what_was_promised(y);
    for (int64_t i = 0; i < count - has_fault("skips-a-cell"); i++)
        memmove(cell(y, i),
                has_fault("ignores-strides") && x->strides[0] > 0
                    ? (char *)x->data + (size_t)i * size_of(x)
                    : cell(x, i),
                has_fault("writes-half-a-cell") ? size_of(x) / 2 : size_of(x));
    misbehave(x, y);
}

static ls_plugin_status copy(ls_plugin_call *call) {
    if (call->size != sizeof *call || call->node->size != sizeof *call->node)
        abort();
    copy_cells(call->inputs, call->outputs);
    return LS_PLUGIN_DONE;
}

static ls_plugin_status widen(ls_plugin_call *call) {
    if (ls_plugin_attr(call->node, LS_KEY_TYPE)->integer != LS_F32 ||
        !ls_plugin_is(call->outputs, LS_F32))
        abort();
    for (int64_t i = 0; i < ls_plugin_count(call->inputs); i++)
        ((float *)call->outputs->data)[i] = (float)number_at(call->inputs, cell(call->inputs, i));
    return LS_PLUGIN_DONE;
}

static ls_plugin_status to_bool(ls_plugin_call *call) {
    for (int64_t i = 0; i < ls_plugin_count(call->inputs); i++)
        *cell(call->outputs, i) = (char)(*cell(call->inputs, i) ? 1 + has_fault("true-is-2") : 0);
    return LS_PLUGIN_DONE;
}

/* The greatest or the least cell of a vector. */
static ls_plugin_status extreme(ls_plugin_call *call) {
    const DLTensor *x = call->inputs;
    double sign = call->node->op == LS_OP_REDUCE_MAX ? 1 : -1;
    const char *best = x->data;
    for (int64_t i = 1; i < x->shape[0] + has_fault("uses-slack"); i++) {
        const char *at = (char *)x->data + (size_t)i * size_of(x);
        best = sign * number_at(x, at) > sign * number_at(x, best) ? at : best;
    }
    memcpy(call->outputs->data, best, size_of(x));
    return LS_PLUGIN_DONE;
}

static ls_plugin_status multiply(ls_plugin_call *call) {
    const uint8_t *a = call->inputs[0].data;
    const int8_t *b = call->inputs[1].data;
    int64_t depth = call->inputs[1].shape[0];
    int64_t columns = call->inputs[1].shape[1];
    for (int64_t i = 0; i < ls_plugin_count(call->outputs); i++) {
        int32_t sum = 0;
        for (int64_t k = 0; k < depth; k++)
            sum += a[i / columns * depth + k] * b[k * columns + i % columns];
        ((int32_t *)call->outputs->data)[i] = sum;
    }
    return LS_PLUGIN_DONE;
}

/* Each output is a copy of a source. */
static ls_plugin_status run(ls_plugin_call *call) {
    const ls_plugin_graph *graph = call->graph;
    if (call->size != sizeof *call || graph->size != sizeof *graph)
        abort();
    for (size_t i = 0; i < call->output_count; i++) {
        int64_t id = graph->outputs[i];
        while (graph->nodes[id]->parent_count > 0)
            id = graph->nodes[id]->parents[0];
        const DLTensor *input = call->inputs;
        for (int64_t before = 0; before < id; before++)
            input += graph->nodes[before]->op <= LS_OP_PARAM;
        copy_cells(graph->nodes[id]->op == LS_OP_CONST ? &graph->nodes[id]->result : input,
                   &call->outputs[i]);
    }
    return LS_PLUGIN_DONE;
}

enum {
    ALL = 2 * LS_TYPE(BOOL) - 1,
    ANY_WAY = LS_TAKES_STRIDES | LS_TAKES_IN_PLACE | LS_TAKES_EMPTY,
};

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 whole = {LS_OP_DETACH, NULL, ANY_WAY, .types = ALL};
    static const ls_plugin_op_v2 kernels[] = {
        {LS_OP_DETACH, copy, ANY_WAY, .types = ALL},
        {LS_OP_CAST, widen, ANY_WAY, .types = ALL, .result_types = LS_TYPE(F32)},
        {LS_OP_CAST, to_bool, .types = LS_TYPE(U8), .result_types = LS_TYPE(BOOL)},
        {LS_OP_REDUCE_MAX, extreme, .ranks = 1 << 1, .axes = 1, .types = ALL},
        {LS_OP_REDUCE_MIN, extreme, .ranks = 1 << 1, .axes = 1, .types = ALL},
        {LS_OP_MATMUL, multiply, .ranks = 1 << 2, .parent_types = {LS_TYPE(U8), LS_TYPE(I8)}},
    };
    bool is_whole = number_in("WHOLE");
    plugin = (ls_plugin_v2){LS_PLUGIN_SIZES,
                            .name = "typed",
                            .ops = is_whole ? &whole : kernels,
                            .op_count = is_whole ? 1 : sizeof kernels / sizeof *kernels,
                            .alignment = number_in("ALIGNMENT"),
                            .excludes = LS_NO_NANS | LS_NO_INFINITIES,
                            .slack = number_in("SLACK"),
                            .run = is_whole ? run : NULL,
                            .only_graph = getenv("GRAPH")};
    return &plugin;
}
