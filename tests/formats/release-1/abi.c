/* Prints each constant and each layout that a binary built for release 1 relies on. It is compiled
 * with the released headers and with the current ones, and must print the same. */
#include <lockstep/plugin.h>

#include <stdio.h>

#define CONSTANT(name) printf(#name " is %ld\n", (long)(name))
#define SIZE(type) printf(#type " has %zu bytes, aligned to %zu\n", sizeof(type), _Alignof(type))
#define FIELD(type, name)                                                                          \
    printf(#type "." #name " has %zu bytes at %zu\n", sizeof(__typeof__(((type *)0)->name)),       \
           offsetof(type, name))

static void print_ops(void) {
    CONSTANT(LS_OP_INPUT);
    CONSTANT(LS_OP_PARAM);
    CONSTANT(LS_OP_CONST);
    CONSTANT(LS_OP_DETACH);
    CONSTANT(LS_OP_NEG);
    CONSTANT(LS_OP_RELU);
    CONSTANT(LS_OP_EXP);
    CONSTANT(LS_OP_LOG);
    CONSTANT(LS_OP_ADD);
    CONSTANT(LS_OP_SUB);
    CONSTANT(LS_OP_MUL);
    CONSTANT(LS_OP_DIV);
    CONSTANT(LS_OP_MAX);
    CONSTANT(LS_OP_MIN);
    CONSTANT(LS_OP_KEEP_LEFT);
    CONSTANT(LS_OP_RELU_BACKWARD);
    CONSTANT(LS_OP_MATCHES);
    CONSTANT(LS_OP_PICK_NEGATED);
    CONSTANT(LS_OP_MSE_GRAD);
    CONSTANT(LS_OP_ONE_HOT_GRAD);
    CONSTANT(LS_OP_SOFTMAX_GRAD);
    CONSTANT(LS_OP_DESCEND);
    CONSTANT(LS_OP_RESHAPE);
    CONSTANT(LS_OP_FLATTEN);
    CONSTANT(LS_OP_BROADCAST_TO);
    CONSTANT(LS_OP_SUM);
    CONSTANT(LS_OP_SWAP);
    CONSTANT(LS_OP_PERMUTE);
    CONSTANT(LS_OP_CONCAT);
    CONSTANT(LS_OP_ABS);
    CONSTANT(LS_OP_SQRT);
    CONSTANT(LS_OP_TANH);
    CONSTANT(LS_OP_SIGMOID);
    CONSTANT(LS_OP_REDUCE_SUM);
    CONSTANT(LS_OP_REDUCE_MEAN);
    CONSTANT(LS_OP_REDUCE_MAX);
    CONSTANT(LS_OP_REDUCE_MIN);
    CONSTANT(LS_OP_MATMUL);
    CONSTANT(LS_OP_SOFTMAX);
    CONSTANT(LS_OP_LOG_SOFTMAX);
    CONSTANT(LS_OP_SLICE);
}

static void print_other_constants(void) {
    CONSTANT(LS_OK);
    CONSTANT(LS_RANK_EXCEEDED);
    CONSTANT(LS_TOO_LARGE);
    CONSTANT(LS_BAD_ARITY);
    CONSTANT(LS_BAD_PARENT);
    CONSTANT(LS_MISPLACED_INPUT);
    CONSTANT(LS_VALUE_COUNT);
    CONSTANT(LS_INCOMPATIBLE_BROADCAST);
    CONSTANT(LS_SHAPE_MISMATCH);
    CONSTANT(LS_BAD_AXIS);
    CONSTANT(LS_BAD_ARGUMENT);
    CONSTANT(LS_OUT_OF_MEMORY);
    CONSTANT(LS_KEY_SHAPE);
    CONSTANT(LS_KEY_AXES);
    CONSTANT(LS_KEY_AXIS);
    CONSTANT(LS_KEY_DEPTH);
    CONSTANT(LS_KEY_SCALE);
    CONSTANT(LS_KEY_COUNT);
    CONSTANT(LS_KEY_LR);
    CONSTANT(LS_KEY_SINGLE);
    CONSTANT(LS_KEY_KEEP);
    CONSTANT(LS_KEY_START);
    CONSTANT(LS_KEY_STOP);
    CONSTANT(LS_KEY_STEP);
    CONSTANT(LS_ISA_BEST);
    CONSTANT(LS_ISA_PORTABLE);
    CONSTANT(LS_ISA_AVX2);
    CONSTANT(LS_ISA_AVX512);
    CONSTANT(LS_PLUGIN_DONE);
    CONSTANT(LS_PLUGIN_DECLINED);
    CONSTANT(LS_PLUGIN_FAILED);
    CONSTANT(LS_TAKES_BROADCAST);
    CONSTANT(LS_TAKES_EMPTY);
    CONSTANT(LS_TAKES_STRIDES);
    CONSTANT(LS_TAKES_IN_PLACE);
    CONSTANT(LS_TAKES_THREADS);
    CONSTANT(LS_TAKES_FP_MODES);
    CONSTANT(LS_NO_NANS);
    CONSTANT(LS_NO_INFINITIES);
    CONSTANT(LS_NO_SUBNORMALS);
}

static void print_fixed_types(void) {
    SIZE(ls_status);
    SIZE(ls_op);
    SIZE(ls_key);
    SIZE(ls_isa);
    SIZE(ls_plugin_status);
    SIZE(ls_error);
    FIELD(ls_error, kind);
    FIELD(ls_error, node);
    FIELD(ls_error, message);
    SIZE(ls_attr);
    FIELD(ls_attr, key);
    FIELD(ls_attr, word);
    FIELD(ls_attr, integer);
    FIELD(ls_attr, list);
    FIELD(ls_attr, length);
    SIZE(ls_schedule);
    FIELD(ls_schedule, threads);
    FIELD(ls_schedule, isa);
    FIELD(ls_schedule, grain);
    SIZE(ls_plugin_op);
    FIELD(ls_plugin_op, op);
    FIELD(ls_plugin_op, kernel);
    FIELD(ls_plugin_op, takes);
    FIELD(ls_plugin_op, ranks);
    FIELD(ls_plugin_op, axes);
    SIZE(ls_plugin);
    FIELD(ls_plugin, name);
    FIELD(ls_plugin, version);
    FIELD(ls_plugin, ops);
    FIELD(ls_plugin, op_count);
    FIELD(ls_plugin, alignment);
    FIELD(ls_plugin, least);
    FIELD(ls_plugin, most);
    FIELD(ls_plugin, excludes);
    FIELD(ls_plugin, prepare);
    FIELD(ls_plugin, run);
    FIELD(ls_plugin, release);
    FIELD(ls_plugin, only_graph);
}

/* These structures may gain fields at their ends, so their sizes are left out. */
static void print_growing_types(void) {
    FIELD(ls_plugin_node, op);
    FIELD(ls_plugin_node, result);
    FIELD(ls_plugin_node, parents);
    FIELD(ls_plugin_node, parent_count);
    FIELD(ls_plugin_node, axis);
    FIELD(ls_plugin_node, axes);
    FIELD(ls_plugin_node, axis_count);
    FIELD(ls_plugin_node, keep);
    FIELD(ls_plugin_node, single);
    FIELD(ls_plugin_node, start);
    FIELD(ls_plugin_node, step);
    FIELD(ls_plugin_node, scale);
    FIELD(ls_plugin_node, count);
    FIELD(ls_plugin_node, lr);
    FIELD(ls_plugin_graph, nodes);
    FIELD(ls_plugin_graph, node_count);
    FIELD(ls_plugin_graph, outputs);
    FIELD(ls_plugin_graph, output_count);
    FIELD(ls_plugin_call, node);
    FIELD(ls_plugin_call, graph);
    FIELD(ls_plugin_call, inputs);
    FIELD(ls_plugin_call, input_count);
    FIELD(ls_plugin_call, outputs);
    FIELD(ls_plugin_call, output_count);
    FIELD(ls_plugin_call, threads);
    FIELD(ls_plugin_call, program);
    FIELD(ls_plugin_call, reason);
}

int main(void) {
    print_ops();
    print_other_constants();
    print_fixed_types();
    print_growing_types();
    return 0;
}
