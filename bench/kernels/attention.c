/* Attention in tiles with an online softmax, which has one bug, chosen by -DBUG=N:
 *   1  when the peak rises, only the first 64 cells of a head are rescaled
 *   2  with a head of 64 or more, a later tile of queries loses the last key of a partial tile
 *   3  in a later tile of queries, the denominator is not rescaled from the third tile of keys on
 * With no BUG it is right, but it divides last, and so overflows on values near the largest. */
#include <lockstep/plugin.h>

#include <math.h>

#ifndef BUG
#define BUG 0
#endif

enum {
    QUERY_TILE = 32,
    KEY_TILE = 64,
};

static const char graph[] = "lockstep 2\n"
                            "dim queries=3\n"
                            "dim keys=5\n"
                            "dim head=8 multiple=8 most=256\n"
                            "q = input [queries,head] iota\n"
                            "k = param [keys,head] iota\n"
                            "v = param [keys,head] iota\n"
                            "scale = const [] {0.125}\n"
                            "kt = swap k depth=0\n"
                            "products = matmul q kt\n"
                            "scores = mul products scale\n"
                            "weights = softmax scores axis=-1\n"
                            "out = matmul weights v\n";

/* One query's softmax so far. Its weighted sum of values is in the output's row. */
typedef struct running {
    float peak, total;
} running;

static void add_tile(const ls_plugin_call *call, int64_t query, int64_t first, running *so_far) {
    int64_t head = call->inputs[0].shape[1];
    int64_t count = call->inputs[1].shape[0] - first;
    const float *q = (const float *)call->inputs[0].data + query * head;
    const float *k = (const float *)call->inputs[1].data + first * head;
    const float *v = (const float *)call->inputs[2].data + first * head;
    float *out = (float *)call->outputs[0].data + query * head;
    count -= BUG == 2 && head >= 64 && query >= QUERY_TILE && first > 0 && count < KEY_TILE;
    count = count < KEY_TILE ? count : KEY_TILE;

    float scores[KEY_TILE];
    float peak = so_far->peak;
    for (int64_t j = 0; j < count; j++) {
        float product = 0;
        for (int64_t i = 0; i < head; i++)
            product += q[i] * k[j * head + i];
        scores[j] = product * 0.125F;
        peak = scores[j] > peak || isnan(scores[j]) ? scores[j] : peak;
    }
    float shift = peak == -INFINITY ? 0 : peak;
    float rescale = expf(so_far->peak - shift);
    so_far->peak = peak;
    if (BUG != 3 || query < QUERY_TILE || first < 2L * KEY_TILE)
        so_far->total *= rescale;
    for (int64_t i = 0; i < head; i++)
        out[i] = first == 0 ? 0 : out[i] * (BUG == 1 && i >= 64 ? 1 : rescale);
    for (int64_t j = 0; j < count; j++) {
        float weight = expf(scores[j] - shift);
        so_far->total += weight;
        for (int64_t i = 0; i < head; i++)
            out[i] += weight * v[j * head + i];
    }
}

static ls_plugin_status attend(ls_plugin_call *call) {
    int64_t queries = call->inputs[0].shape[0];
    int64_t head = call->inputs[0].shape[1];
    float *out = call->outputs[0].data;
    for (int64_t first = 0; first < queries; first += QUERY_TILE) {
        int64_t count = queries - first < QUERY_TILE ? queries - first : QUERY_TILE;
        running rows[QUERY_TILE];
        for (int64_t i = 0; i < count; i++)
            rows[i] = (running){-INFINITY, 0};
        for (int64_t key = 0; key < call->inputs[1].shape[0]; key += KEY_TILE)
            for (int64_t i = 0; i < count; i++)
                add_tile(call, first + i, key, &rows[i]);
        for (int64_t i = 0; i < count * head; i++)
            out[first * head + i] /= rows[i / head].total;
    }
    return LS_PLUGIN_DONE;
}

const ls_plugin *lockstep_plugin_v1(void) {
    static const ls_plugin_op ops[] = {
        {LS_OP_SWAP}, {LS_OP_MATMUL}, {LS_OP_MUL, NULL, LS_TAKES_BROADCAST}, {LS_OP_SOFTMAX}};
    static const ls_plugin plugin = {
        .name = "attention", .ops = ops, .op_count = 4, .run = attend, .only_graph = graph};
    return &plugin;
}
