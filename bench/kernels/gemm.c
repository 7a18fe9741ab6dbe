/* A matmul that is blocked and packed as BLAS libraries do it, with one bug, chosen by -DBUG=N:
 *   1  a block of the left operand is taken to be packed already: M > 96, K > 256 and N > 128
 *   2  a transposed right operand's leading dimension is taken to be K after the first panel
 *   3  a later block's corner tile is stored and not added: the sizes of 1, with both tails
 * With no BUG it is right. */
#include <lockstep/plugin.h>

#ifndef BUG
#define BUG 0
#endif

enum {
    MR = 6, /* a tile in registers */
    NR = 16,
    MC = 96, /* the blocks in the caches */
    KC = 256,
    NC = 128,
};

/* A block's first row, column and term, and how many it has of each. */
typedef struct block {
    int64_t i, j, k;
    int64_t rows, columns, terms;
} block;

static float packed_a[MC][KC];
static float packed_b[KC][NC];

static int64_t at_most(int64_t value, int64_t most) {
    return value < most ? value : most;
}

static void pack_a(const DLTensor *a, block at) {
    const float *cells = a->data;
    if (BUG == 1 && at.i > 0 && at.j > 0 && at.k > 0)
        return;
    for (int64_t i = 0; i < at.rows; i++)
        for (int64_t k = 0; k < at.terms; k++)
            packed_a[i][k] = cells[(at.i + i) * a->strides[0] + (at.k + k) * a->strides[1]];
}

static void pack_b(const DLTensor *b, block at) {
    const float *cells = b->data;
    int64_t column_step = b->strides[1];
    if (BUG == 2 && b->strides[0] == 1 && column_step >= b->shape[0] && at.k > 0)
        column_step = b->shape[0];
    for (int64_t k = 0; k < at.terms; k++)
        for (int64_t j = 0; j < at.columns; j++)
            packed_b[k][j] = cells[(at.k + k) * b->strides[0] + (at.j + j) * column_step];
}

static void multiply_tile(float *out, int64_t n, block at, int64_t row, int64_t column) {
    float tile[MR][NR] = {{0}};
    int64_t rows = at_most(at.rows - row, MR);
    int64_t columns = at_most(at.columns - column, NR);
    for (int64_t k = 0; k < at.terms; k++)
        for (int64_t i = 0; i < rows; i++)
            for (int64_t j = 0; j < columns; j++)
                tile[i][j] += packed_a[row + i][k] * packed_b[k][column + j];
    bool stores = at.k == 0 || (BUG == 3 && at.i > 0 && at.j > 0 && rows < MR && columns < NR);
    for (int64_t i = 0; i < rows; i++) {
        float *cells = out + (at.i + row + i) * n + at.j + column;
        for (int64_t j = 0; j < columns; j++)
            cells[j] = stores ? tile[i][j] : cells[j] + tile[i][j];
    }
}

static ls_plugin_status matmul(ls_plugin_call *call) {
    const DLTensor *a = &call->inputs[0];
    const DLTensor *b = &call->inputs[1];
    int64_t n = b->shape[1];
    block at = {0};
    for (at.j = 0; (at.columns = at_most(n - at.j, NC)) > 0; at.j += NC) {
        for (at.k = 0; (at.terms = at_most(a->shape[1] - at.k, KC)) > 0; at.k += KC) {
            pack_b(b, at);
            for (at.i = 0; (at.rows = at_most(a->shape[0] - at.i, MC)) > 0; at.i += MC) {
                pack_a(a, at);
                for (int64_t column = 0; column < at.columns; column += NR)
                    for (int64_t row = 0; row < at.rows; row += MR)
                        multiply_tile(call->outputs[0].data, n, at, row, column);
            }
        }
    }
    return LS_PLUGIN_DONE;
}

const ls_plugin *lockstep_plugin_v1(void) {
    static const ls_plugin_op ops[] = {{LS_OP_MATMUL, matmul, LS_TAKES_STRIDES, .ranks = 1 << 2}};
    static const ls_plugin plugin = {.name = "gemm", .ops = ops, .op_count = 1};
    return &plugin;
}
