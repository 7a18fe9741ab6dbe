/* Attention and RotaryEmbedding. */
#include "oracle/formats/onnx/import/input_ranges.h"
#include "oracle/formats/onnx/import/ops/table.h"

#include <math.h>

enum {
    IN_Q,
    IN_K,
    IN_V,
    IN_MASK,
    IN_PAST_K,
    IN_PAST_V,
    IN_LENGTHS
};
enum {
    OUT_SCORES = 3
};

/* Between [batch,heads,places,width] and [batch,places,heads,width]. */
static const int64_t heads_and_places[] = {0, 2, 1, 3};

/* An input of rank 3 has its heads side by side, and gets an axis for them before the last. */
static int64_t split_into_heads(importer *im, size_t input, const char *attribute) {
    ls_shape x = input_shape(im, input);
    int64_t heads = integer_attribute(im, attribute, 0);
    if (heads < 1 || x.extents[2] % heads != 0)
        return import_invalid(im, "`%s` must divide the last extent of input %zu", attribute,
                              input + 1);
    return emit_reshape(im, input_node(im, input),
                        &(ls_shape){4, {x.extents[0], x.extents[1], heads, x.extents[2] / heads}});
}

static int64_t input_by_head(importer *im, size_t input, const char *attribute) {
    int rank = input_shape(im, IN_Q).rank;
    if (!input_has_rank(im, input, 3, 4) || !input_has_rank(im, input, rank, rank))
        return -1;
    return rank == 4 ? input_node(im, input)
                     : emit_permute(im, split_into_heads(im, input, attribute), heads_and_places);
}

/* The keys or the values, after those in the cache. */
static int64_t with_past(importer *im, size_t input, size_t past) {
    int64_t x = input_by_head(im, input, "kv_num_heads");
    if (has_input(im, past))
        x = emit_along(im, LS_OP_CONCAT, (int64_t[]){input_node(im, past), x}, 2, 2);
    set_output(im, input, x);
    return x;
}

/* The parents of an `attention`. The mask is -1 if there is none. */
typedef struct attending {
    int64_t q, k, v, mask;
    bool is_causal;
} attending;

static int64_t closed_unless(importer *im, int64_t is_open, int64_t x) {
    bool is_bool = import_shape(im, x).type == LS_BOOL;
    return emit_where(im, is_open, x, emit_like(im, x, is_bool ? 0 : -INFINITY));
}

static void narrow_mask(importer *im, attending *a, int64_t is_open) {
    a->mask = a->mask < 0 ? is_open : closed_unless(im, is_open, a->mask);
}

static int64_t key_positions(importer *im, const attending *a) {
    return emit_positions(im, import_shape(im, a->k).extents[2], 0);
}

/* A query looks at the whole cache, and at the new keys up to its own. */
static void make_causality_a_mask(importer *im, attending *a) {
    int64_t last = emit_positions(im, import_shape(im, a->q).extents[2], 1);
    if (has_input(im, IN_PAST_K))
        last = emit_with_number(im, LS_OP_ADD, last, (double)input_shape(im, IN_PAST_K).extents[2]);
    narrow_mask(im, a, emit_binary(im, LS_OP_LESS_EQUAL, key_positions(im, a), last));
    a->is_causal = false;
}

/* A mask that is too short closes the remaining keys. */
static void read_masks(importer *im, attending *a) {
    int64_t keys = import_shape(im, a->k).extents[2];
    if (has_input(im, IN_MASK) && input_has_rank(im, IN_MASK, 1, 4)) {
        ls_shape mask = input_shape(im, IN_MASK);
        int64_t missing = keys - mask.extents[mask.rank - 1];
        a->mask = emit_pad(im, input_node(im, IN_MASK), mask.rank - 1, 0, missing > 0 ? missing : 0,
                           mask.type == LS_BOOL ? 0 : -INFINITY);
        if (mask.type != LS_BOOL && !ls_is_float(mask.type))
            a->mask = emit_as_type(im, a->mask, input_shape(im, IN_Q).type);
    }
    if (has_input(im, IN_LENGTHS)) {
        prefer_range(im, input_node(im, IN_LENGTHS), 1, (double)keys);
        int64_t lengths = emit_per_channel(im, input_node(im, IN_LENGTHS), 5);
        narrow_mask(im, a, emit_binary(im, LS_OP_LESS, key_positions(im, a), lengths));
    }
    if (a->is_causal && has_input(im, IN_PAST_K))
        make_causality_a_mask(im, a);
}

/* In F32, with each head of the keys or the values repeated for the queries that share it. */
static int64_t for_each_query_head(importer *im, const attending *a, int64_t x) {
    ls_shape shape = import_shape(im, x);
    const int64_t *n = shape.extents;
    int64_t heads = import_shape(im, a->q).extents[1];
    if (heads == n[1])
        return emit_widened(im, x);
    x = emit_broadcast(im, emit_unsqueeze(im, emit_widened(im, x), 2),
                       &(ls_shape){5, {n[0], n[1], heads / n[1], n[2], n[3]}});
    return emit_reshape(im, x, &(ls_shape){4, {n[0], heads, n[2], n[3]}});
}

typedef enum stage {
    SCALED,
    MASKED,
    CAPPED,
    WEIGHTS,
    STAGE_TOTAL
} stage;

/* For a node that caps its scores, or shows them. They are in F32. */
static void score_in_stages(importer *im, attending a, float cap, int64_t *stages) {
    if (a.is_causal)
        make_causality_a_mask(im, &a);
    int64_t keys = emit_permute(im, for_each_query_head(im, &a, a.k), (int64_t[]){0, 1, 3, 2});
    int64_t scores = emit_binary(im, LS_OP_MATMUL, emit_widened(im, a.q), keys);
    double usual_scale = 1 / sqrt((double)import_shape(im, a.q).extents[3]);
    stages[SCALED] = scores =
        emit_with_number(im, LS_OP_MUL, scores, word_attribute(im, "scale", (float)usual_scale));
    if (a.mask >= 0)
        scores = import_shape(im, a.mask).type == LS_BOOL
                     ? closed_unless(im, a.mask, scores)
                     : emit_binary(im, LS_OP_ADD, scores, emit_widened(im, a.mask));
    stages[MASKED] = scores;
    if (cap > 0) {
        scores = emit_unary(im, LS_OP_TANH, emit_with_number(im, LS_OP_DIV, scores, cap));
        scores = emit_with_number(im, LS_OP_MUL, scores, cap);
    }
    stages[CAPPED] = scores;
    stages[WEIGHTS] = emit_along(im, LS_OP_SOFTMAX, &scores, 1, -1);
}

/* Returns the result, which is `whole` unless the scores are capped. */
static int64_t attend_in_stages(importer *im, const attending *a, int64_t whole) {
    float cap = word_attribute(im, "softcap", 0);
    int64_t shown = integer_attribute(im, "qk_matmul_output_mode", SCALED);
    if (shown < 0 || shown >= STAGE_TOTAL)
        return import_invalid(im, "`qk_matmul_output_mode` must be from 0 to 3");
    // ONNX caps after the mask, which opens it again. Runtimes cap first.
    if (cap > 0 && (a->mask >= 0 || a->is_causal))
        return import_unsupported(im, "Attention with both a softcap and a mask");
    int64_t stages[STAGE_TOTAL];
    score_in_stages(im, *a, cap, stages);
    ls_type type = input_shape(im, IN_Q).type;
    set_output(im, OUT_SCORES, emit_as_type(im, stages[shown], type));
    if (!(cap > 0))
        return whole;
    return emit_as_type(
        im, emit_binary(im, LS_OP_MATMUL, stages[WEIGHTS], for_each_query_head(im, a, a->v)), type);
}

static int64_t attention(importer *im) {
    attending a = {input_by_head(im, IN_Q, "q_num_heads"), .mask = -1,
                   .is_causal = integer_attribute(im, "is_causal", 0)};
    a.k = with_past(im, IN_K, IN_PAST_K);
    a.v = with_past(im, IN_V, IN_PAST_V);
    if (a.q < 0 || a.k < 0 || a.v < 0)
        return -1;
    int64_t precision = integer_attribute(im, "softmax_precision", 0);
    if (precision == onnx_number_of_type(LS_F16) || precision == onnx_number_of_type(LS_BF16))
        return import_unsupported(im, "Attention with a softmax_precision of %s",
                                  onnx_name_of_type(precision).text);
    read_masks(im, &a);
    ls_attrs attrs = no_attrs();
    set_flag(&attrs, LS_KEY_CAUSAL, a.is_causal);
    if (attribute_named(im, "scale"))
        set_word(&attrs, LS_KEY_SCALE, word_attribute(im, "scale", 0));
    int64_t y = emit_mixed(im, LS_OP_ATTENTION, (int64_t[]){a.q, a.k, a.v, a.mask},
                           a.mask < 0 ? 3 : 4, &attrs);
    if (y >= 0 && (word_attribute(im, "softcap", 0) > 0 || wants_output(im, OUT_SCORES)))
        y = attend_in_stages(im, &a, y);
    if (y < 0 || input_shape(im, IN_Q).rank == 4)
        return y;
    y = emit_permute(im, y, heads_and_places);
    ls_shape shape = import_shape(im, y);
    return emit_reshape(
        im, y, &(ls_shape){3, {shape.extents[0], shape.extents[1], count_between(&shape, 2, 4)}});
}

/* The cosines or the sines of each place, with an axis for the heads. */
static int64_t turns_of(importer *im, size_t input, int head_axis) {
    enum {
        IN_POSITIONS = 3
    };
    bool is_table = has_input(im, IN_POSITIONS);
    if (!input_has_rank(im, input, 3 - is_table, 3 - is_table) ||
        (is_table && !input_has_rank(im, IN_POSITIONS, 2, 2)))
        return -1;
    int64_t turns = input_node(im, input);
    if (is_table)
        turns = emit_gather(im, turns, input_node(im, IN_POSITIONS), 0);
    return emit_unsqueeze(im, turns, head_axis);
}

static int64_t rotary_embedding(importer *im) {
    ls_shape shape = input_shape(im, 0);
    if (!input_has_rank(im, 0, 3, 4))
        return -1;
    int64_t x = shape.rank == 4 ? input_node(im, 0) : split_into_heads(im, 0, "num_heads");
    int64_t width = import_shape(im, x).extents[3];
    int64_t turned = integer_attribute(im, "rotary_embedding_dim", 0);
    if (turned < 0 || turned > width)
        return import_invalid(im, "`rotary_embedding_dim` must be from 0 to the width of a head");
    turned = turned == 0 ? width : turned;
    int64_t parents[3] = {emit_slice(im, x, 3, 0, turned)};
    for (size_t i = 1; i < 3; i++)
        parents[i] = turns_of(im, i, shape.rank == 4 ? 1 : 2);
    ls_attrs attrs = no_attrs();
    set_flag(&attrs, LS_KEY_INTERLEAVED, integer_attribute(im, "interleaved", 0));
    int64_t y = import_op(im, LS_OP_ROPE, parents, 3, &attrs);
    if (turned < width)
        y = emit_along(im, LS_OP_CONCAT, (int64_t[]){y, emit_slice(im, x, 3, turned, width)}, 2, 3);
    return emit_reshape(im, y, &shape);
}

const op_import attention_imports[] = {
    {"Attention", attention, 3, 7,
     "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision", 3},
    {"RotaryEmbedding", rotary_embedding, 3, 4, "interleaved num_heads rotary_embedding_dim"},
    {0},
};
