/* A user's program for release 1. It calls every function, and applies every op. */
#include <lockstep/lockstep.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char *condition, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, line, condition);
    exit(1);
}

static bool has_cells(const ls_tensor *tensor, const float *cells, int64_t count) {
    return tensor && ls_tensor_count(tensor) == count &&
           memcmp((const void *)ls_tensor_cells(tensor), (const void *)cells,
                  (size_t)count * sizeof *cells) == 0;
}

static const int64_t square[] = {2, 2}, row[] = {1, 4}, stack[] = {1, 2, 2}, turned[] = {1, 0},
                     last[] = {-1};
static float left_cells[] = {1, -2, 4, 0.25F}, right_cells[] = {1, 2, -1, 0.5F};

/* The expected cells are what release 1 gave for `left_cells` and `right_cells`, both 2 by 2. */
static const struct example {
    ls_op op;
    int parent_count, attr_count, rank;
    ls_attr attrs[4];
    int64_t count;
    float cells[8];
} examples[] = {
    {LS_OP_DETACH, 1, 0, 2, {{0}}, 4, {1, -2, 4, 0.25F}},
    {LS_OP_NEG, 1, 0, 2, {{0}}, 4, {-1, 2, -4, -0.25F}},
    {LS_OP_RELU, 1, 0, 2, {{0}}, 4, {1, 0, 4, 0.25F}},
    {LS_OP_EXP, 1, 0, 2, {{0}}, 4, {2.7182817F, 0.13533528F, 54.59815F, 1.2840254F}},
    {LS_OP_LOG, 1, 0, 2, {{0}}, 4, {0, NAN, 1.3862944F, -1.3862944F}},
    {LS_OP_ADD, 2, 0, 2, {{0}}, 4, {2, 0, 3, 0.75F}},
    {LS_OP_SUB, 2, 0, 2, {{0}}, 4, {0, -4, 5, -0.25F}},
    {LS_OP_MUL, 2, 0, 2, {{0}}, 4, {1, -4, -4, 0.125F}},
    {LS_OP_DIV, 2, 0, 2, {{0}}, 4, {1, -1, -4, 0.5F}},
    {LS_OP_MAX, 2, 0, 2, {{0}}, 4, {1, 2, 4, 0.5F}},
    {LS_OP_MIN, 2, 0, 2, {{0}}, 4, {1, -2, -1, 0.25F}},
    {LS_OP_KEEP_LEFT, 2, 0, 2, {{0}}, 4, {1, -2, 4, 0.25F}},
    {LS_OP_RELU_BACKWARD, 2, 0, 2, {{0}}, 4, {1, 0, -1, 0.5F}},
    {LS_OP_MATCHES, 2, 0, 2, {{0}}, 4, {1, 0, 0, 0}},
    {LS_OP_PICK_NEGATED, 2, 0, 2, {{0}}, 4, {-1, 0, 0, 0}},
    {LS_OP_MSE_GRAD, 2, 1, 2, {{LS_KEY_SCALE, .word = 0.5F}}, 4, {0.5F, -2, -2, 0.0625F}},
    {LS_OP_ONE_HOT_GRAD, 2, 1, 2, {{LS_KEY_COUNT, .word = 4}}, 4, {-0.25F, 0, 0, 0}},
    {LS_OP_SOFTMAX_GRAD,
     2,
     2,
     2,
     {{LS_KEY_COUNT, .word = 4}, {LS_KEY_SINGLE, .integer = 1}},
     4,
     {0.67957044F, -3.694528F, 0.36787945F, 0.103045076F}},
    {LS_OP_DESCEND, 2, 1, 2, {{LS_KEY_LR, .word = 0.25F}}, 4, {0.75F, -2.5F, 4.25F, 0.125F}},
    {LS_OP_RESHAPE, 1, 1, 2, {{LS_KEY_SHAPE, .list = row, .length = 2}}, 4, {1, -2, 4, 0.25F}},
    {LS_OP_FLATTEN, 1, 0, 1, {{0}}, 4, {1, -2, 4, 0.25F}},
    {LS_OP_BROADCAST_TO,
     1,
     1,
     3,
     {{LS_KEY_SHAPE, .list = stack, .length = 3}},
     4,
     {1, -2, 4, 0.25F}},
    {LS_OP_SUM, 1, 0, 0, {{0}}, 1, {3.25F}},
    {LS_OP_SWAP, 1, 1, 2, {{LS_KEY_DEPTH, .integer = 0}}, 4, {1, 4, -2, 0.25F}},
    {LS_OP_PERMUTE, 1, 1, 2, {{LS_KEY_AXES, .list = turned, .length = 2}}, 4, {1, 4, -2, 0.25F}},
    {LS_OP_CONCAT, 2, 1, 2, {{LS_KEY_AXIS, .integer = 1}}, 8, {1, -2, 1, 2, 4, 0.25F, -1, 0.5F}},
    {LS_OP_ABS, 1, 0, 2, {{0}}, 4, {1, 2, 4, 0.25F}},
    {LS_OP_SQRT, 1, 0, 2, {{0}}, 4, {1, NAN, 2, 0.5F}},
    {LS_OP_TANH, 1, 0, 2, {{0}}, 4, {0.7615942F, -0.9640276F, 0.9993293F, 0.24491866F}},
    {LS_OP_SIGMOID, 1, 0, 2, {{0}}, 4, {0.7310586F, 0.11920292F, 0.98201376F, 0.5621765F}},
    {LS_OP_REDUCE_SUM,
     1,
     2,
     2,
     {{LS_KEY_AXES, .list = last, .length = 1}, {LS_KEY_KEEP, .integer = 1}},
     2,
     {-1, 4.25F}},
    {LS_OP_REDUCE_MEAN, 1, 0, 0, {{0}}, 1, {0.8125F}},
    {LS_OP_REDUCE_MAX, 1, 1, 1, {{LS_KEY_AXES, .list = last, .length = 1}}, 2, {1, 4}},
    {LS_OP_REDUCE_MIN, 1, 1, 1, {{LS_KEY_AXES, .list = last, .length = 1}}, 2, {-2, 0.25F}},
    {LS_OP_MATMUL, 2, 0, 2, {{0}}, 4, {3, 1, 3.75F, 8.125F}},
    {LS_OP_SOFTMAX,
     1,
     1,
     2,
     {{LS_KEY_AXIS, .integer = 0}},
     4,
     {0.047425874F, 0.09534946F, 0.95257413F, 0.9046505F}},
    {LS_OP_LOG_SOFTMAX,
     1,
     1,
     2,
     {{LS_KEY_AXIS, .integer = 1}},
     4,
     {-0.04858733F, -3.0485873F, -0.023245446F, -3.7732453F}},
    {LS_OP_SLICE,
     1,
     4,
     2,
     {{LS_KEY_AXIS, .integer = 1},
      {LS_KEY_START, .integer = 1},
      {LS_KEY_STOP, .integer = 0},
      {LS_KEY_STEP, .integer = -1}},
     2,
     {-2, 0.25F}},
};
_Static_assert(LENGTH(examples) == 38, "Release 1 has 38 ops that take parents.");

static void check_ops(const ls_schedule *schedule) {
    ls_tensor *left = ls_tensor_wrap(2, square, NULL, left_cells, NULL);
    ls_tensor *right = ls_tensor_wrap(2, square, NULL, right_cells, NULL);
    const ls_tensor *parents[] = {left, right};
    for (const struct example *e = examples; e < examples + LENGTH(examples); e++) {
        ls_error error = {0};
        ls_tensor *result = ls_apply(e->op, parents, (size_t)e->parent_count, e->attrs,
                                     (size_t)e->attr_count, NULL, schedule, &error);
        if (!has_cells(result, e->cells, e->count) || ls_tensor_rank(result) != (size_t)e->rank) {
            fprintf(stderr, "op %d gives another result than in release 1. %s\n", e->op,
                    error.message);
            exit(1);
        }
        ls_tensor_free(result);
    }
    ls_tensor_free(left);
    ls_tensor_free(right);
}

static void check_tensors(void) {
    ls_tensor *owned = ls_tensor_new(2, square, NULL);
    CHECK(has_cells(owned, (float[4]){0}, 4));
    ls_tensor *view = ls_tensor_wrap(2, square, (int64_t[]){-1, 2}, left_cells + 1, NULL);
    CHECK(view && ls_tensor_cells(view) == left_cells + 1);
    CHECK(ls_binary(LS_OP_ADD, owned, view, owned, NULL, NULL) == owned);
    CHECK(has_cells(owned, (float[]){-2, 0.25F, 1, 4}, 4));
    ls_tensor *nothing =
        ls_apply(LS_OP_CONCAT, NULL, 0, &(ls_attr){LS_KEY_AXIS}, 1, NULL, NULL, NULL);
    CHECK(nothing && ls_tensor_rank(nothing) == 1 && ls_tensor_extents(nothing)[0] == 0);
    CHECK(ls_tensor_extents(view)[1] == 2);
    ls_tensor_free(nothing);
    ls_tensor_free(view);
    ls_tensor_free(owned);
    ls_tensor_free(NULL);
}

static void check_a_graph(void) {
    ls_graph *graph = ls_graph_new(NULL);
    CHECK(ls_graph_input(graph, 2, square, NULL) == 0);
    CHECK(ls_graph_param(graph, 2, square, NULL) == 1);
    CHECK(ls_graph_const(graph, 1, square, (float[]){10, 20}, 2, NULL) == 2);
    const ls_attr rate = {LS_KEY_LR, .word = 2};
    CHECK(ls_graph_add(graph, LS_OP_DESCEND, (int64_t[]){0, 1}, 2, &rate, 1, NULL) == 3);
    CHECK(ls_graph_add(graph, LS_OP_ADD, (int64_t[]){3, 2}, 2, NULL, 0, NULL) == 4);
    ls_program *program = ls_lower(graph, (int64_t[]){4, 3}, 2, NULL);
    ls_graph_free(graph);

    ls_tensor *left = ls_tensor_wrap(2, square, NULL, left_cells, NULL);
    ls_tensor *right = ls_tensor_wrap(2, square, NULL, right_cells, NULL);
    const ls_tensor *inputs[] = {left, right};
    ls_tensor *outputs[] = {NULL, ls_tensor_new(2, square, NULL)};
    CHECK(ls_run(program, inputs, 1, outputs, 2, NULL, NULL) != LS_OK && !outputs[0]);
    CHECK(ls_run(program, inputs, 2, outputs, 2, NULL, NULL) == LS_OK);
    CHECK(has_cells(outputs[0], (float[]){9, 14, 16, 19.25F}, 4));
    CHECK(has_cells(outputs[1], (float[]){-1, -6, 6, -0.75F}, 4));
    ls_tensor_free(outputs[0]);
    ls_tensor_free(outputs[1]);
    ls_tensor_free(left);
    ls_tensor_free(right);
    ls_program_free(program);
    ls_program_free(NULL);
    ls_graph_free(NULL);
}

static ls_error error;

static bool is_refused(int64_t id, ls_status kind, const char *name) {
    return id == -1 && error.kind == kind && error.message[0] &&
           strcmp(ls_status_name(kind), name) == 0;
}

static void check_refusals(void) {
    ls_graph *g = ls_graph_new(NULL);
    CHECK(is_refused(ls_graph_param(g, 2, square, &error), LS_MISPLACED_INPUT, "misplaced-input"));
    CHECK(ls_graph_input(g, 2, square, NULL) == 0 && ls_graph_param(g, 2, row, NULL) == 1);
    const int64_t both[] = {0, 1}, later[] = {2}, rank_9[9] = {0},
                  huge[] = {(INT64_C(1) << 40) + 1};
    const ls_attr axis = {LS_KEY_AXIS, .integer = 2};
    CHECK(is_refused(ls_graph_param(g, 9, rank_9, &error), LS_RANK_EXCEEDED, "rank-exceeded"));
    CHECK(is_refused(ls_graph_param(g, 1, huge, &error), LS_TOO_LARGE, "too-large"));
    CHECK(is_refused(ls_graph_add(g, LS_OP_NEG, both, 2, NULL, 0, &error), LS_BAD_ARITY,
                     "bad-arity"));
    CHECK(is_refused(ls_graph_add(g, LS_OP_NEG, later, 1, NULL, 0, &error), LS_BAD_PARENT,
                     "bad-parent"));
    CHECK(is_refused(ls_graph_const(g, 2, square, left_cells, 3, &error), LS_VALUE_COUNT,
                     "value-count"));
    CHECK(is_refused(ls_graph_add(g, LS_OP_ADD, both, 2, NULL, 0, &error),
                     LS_INCOMPATIBLE_BROADCAST, "incompatible-broadcast"));
    CHECK(is_refused(ls_graph_add(g, LS_OP_MATMUL, both, 2, NULL, 0, &error), LS_SHAPE_MISMATCH,
                     "shape-mismatch"));
    CHECK(is_refused(ls_graph_add(g, LS_OP_SOFTMAX, both, 1, &axis, 1, &error), LS_BAD_AXIS,
                     "bad-axis"));
    CHECK(error.node == 2);
    CHECK(is_refused(ls_graph_add(g, LS_OP_SOFTMAX, both, 1, NULL, 0, &error), LS_BAD_ARGUMENT,
                     "bad-argument"));
    CHECK(strcmp(ls_status_name(LS_OK), "ok") == 0);
    CHECK(strcmp(ls_status_name(LS_OUT_OF_MEMORY), "out-of-memory") == 0);
    ls_graph_free(g);
}

int main(void) {
    CHECK(ls_isa_supported(LS_ISA_BEST) && ls_isa_supported(LS_ISA_PORTABLE));
    check_ops(NULL);
    for (ls_isa isa = LS_ISA_BEST; isa <= LS_ISA_AVX512; isa++)
        if (ls_isa_supported(isa))
            check_ops(&(ls_schedule){.threads = 1, .isa = isa, .grain = 1});
    check_tensors();
    check_a_graph();
    check_refusals();
    return 0;
}
