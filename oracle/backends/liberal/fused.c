#include "oracle/backends/liberal/fused.h"

#include "lib/ref/cell.h"
#include "lib/tensor/word.h"

#include <math.h>

typedef struct kernel {
    liberal_choices *w;
    const ls_node *node;
    const fused_operand *parents;
} kernel;

static int64_t integer_at(const kernel *k, ls_key key) {
    return k->node->attrs.of[key].integer;
}

static float word_or(const kernel *k, ls_key key, float usual) {
    return ls_attrs_omit(&k->node->attrs, key) ? usual : k->node->attrs.of[key].word;
}

static float with_bits(float word, int bits) {
    return ls_cell_of(ls_word_of(word) & ~((1U << (FLT_MANT_DIG - bits)) - 1));
}

/* ---- Norms ---- */

typedef struct moments {
    float mean, variance;
} moments;

static moments moments_of(const kernel *k, const term *line, int64_t count) {
    float mean = 0;
    float squares = 0;
    bool is_centred = k->node->op != LS_OP_RMS_NORM;
    bool is_textbook = !is_centred || k->w->beyond == EXCESS_VARIANCE;
    for (int64_t i = 0; i < count; i++) {
        float x = line[i].word;
        float deviation = x - mean;
        mean += is_centred ? deviation / (float)(i + 1) : 0;
        squares += is_textbook ? x * x : deviation * (x - mean);
    }
    float variance = squares / (float)count;
    if (is_centred && is_textbook)
        variance = variance < mean * mean ? 0 : variance - mean * mean;
    return (moments){mean, variance};
}

static float affine_at(const kernel *k, int parent, int64_t cell, float usual) {
    const fused_operand *from = &k->parents[parent];
    if (!from->shape)
        return usual;
    ls_ref_coordinates at = ls_ref_coordinates_of(&k->node->shape, cell);
    if (k->node->op == LS_OP_GROUP_NORM)
        return from->terms[at.at[1]].word;
    return from->terms[ls_ref_broadcast_index(from->shape, &k->node->shape, &at)].word;
}

static void run_norm(const kernel *k, term *out) {
    const ls_shape *shape = &k->node->shape;
    int64_t axis = ls_attrs_omit(&k->node->attrs, LS_KEY_AXIS) ? -1 : integer_at(k, LS_KEY_AXIS);
    int64_t length = k->node->op == LS_OP_GROUP_NORM
                         ? ls_count_from(shape, 1) / integer_at(k, LS_KEY_GROUPS)
                         : ls_count_from(shape, ls_ref_axis(axis, shape->rank));
    const term *x = k->parents[0].terms;
    for (int64_t first = 0; first < ls_shape_count(shape); first += length) {
        moments line = moments_of(k, x + first, length);
        float scale = 1 / sqrtf(line.variance + word_or(k, LS_KEY_EPS, LS_USUAL_EPS));
        bool folds_mean = liberal_roll(k->w, 2);
        for (int64_t cell = first; cell < first + length; cell++) {
            float gain = scale * affine_at(k, 1, cell, 1);
            float bias = affine_at(k, 2, cell, 0);
            out[cell].word = folds_mean ? x[cell].word * gain + (bias - line.mean * gain)
                                        : fmaf(x[cell].word - line.mean, gain, bias);
        }
    }
}

/* ---- Attention ---- */

/* What is added to the score at these coordinates of [...,heads,queries,keys]. */
static float mask_at(const kernel *k, const ls_shape *scores, const ls_ref_coordinates *at) {
    const fused_operand *mask = &k->parents[3];
    if (integer_at(k, LS_KEY_CAUSAL) && at->at[scores->rank - 1] > at->at[scores->rank - 2])
        return -INFINITY;
    if (!mask->shape)
        return 0;
    float cell = mask->terms[ls_ref_broadcast_index(mask->shape, scores, at)].word;
    if (mask->shape->type != LS_BOOL)
        return cell;
    return ls_integer_of(cell) ? 0 : -INFINITY;
}

/* One pass over the keys, which skips the masked ones and divides last. */
static void attend(const kernel *k, int64_t row, int64_t head, term *out) {
    int last = k->node->shape.rank - 1;
    int64_t width = k->parents[1].shape->extents[last];
    int64_t columns = k->node->shape.extents[last];
    ls_shape scores = k->node->shape;
    int64_t keys = scores.extents[last] = k->parents[1].shape->extents[last - 1];
    float scale = word_or(k, LS_KEY_SCALE, width > 0 ? 1 / sqrtf((float)width) : 1);
    float peak = -INFINITY;
    float total = 0;
    for (int64_t key = 0; key < keys; key++) {
        ls_ref_coordinates at = ls_ref_coordinates_of(&scores, row * keys + key);
        float score = mask_at(k, &scores, &at);
        if (score == -INFINITY)
            continue;
        float product = 0;
        for (int64_t i = 0; i < width; i++)
            product = fmaf(k->parents[0].terms[row * width + i].word * scale,
                           k->parents[1].terms[(head * keys + key) * width + i].word, product);
        score += product;
        float rescale = score > peak ? liberal_exp(k->w, peak - score) : 1;
        if (k->w->beyond == EXCESS_ATTENTION)
            rescale = with_bits(rescale, 14);
        peak = score > peak ? score : peak;
        float weight = liberal_exp(k->w, score - peak);
        total = total * rescale + weight;
        for (int64_t i = 0; i < columns; i++)
            out[i].word = out[i].word * rescale +
                          weight * k->parents[2].terms[(head * keys + key) * columns + i].word;
    }
    bool stays_zero = total == 0 && (keys == 0 || integer_at(k, LS_KEY_SAFE));
    for (int64_t i = 0; !stays_zero && i < columns; i++)
        out[i].word *= 1 / total;
}

static void run_attention(const kernel *k, term *out) {
    const ls_shape *shape = &k->node->shape;
    int64_t columns = shape->extents[shape->rank - 1];
    int64_t rows = ls_shape_count(shape) / columns;
    ls_shape key_heads = *k->parents[1].shape;
    key_heads.rank -= 2;
    for (int64_t row = 0; row < rows; row++)
        attend(k, row, row / (rows / ls_shape_count(&key_heads)), out + row * columns);
}

/* ---- Resize ---- */

static float place_of(const kernel *k, int axis, int64_t cell) {
    float extent = (float)k->parents[0].shape->extents[axis];
    float size = (float)k->node->shape.extents[axis];
    bool aligns = integer_at(k, LS_KEY_COORDINATES) == LS_ALIGN_CORNERS;
    float scale = aligns ? (extent - 1) / fmaxf(size - 1, 1) : extent / size;
    if (k->w->beyond == EXCESS_PLACE)
        scale = with_bits(scale, 18);
    float place = integer_at(k, LS_KEY_COORDINATES) == LS_HALF_PIXEL
                      ? ((float)cell + 0.5F) * scale - 0.5F
                      : (float)cell * scale;
    return fminf(fmaxf(place, 0), extent - 1);
}

/* The axes of `at` from `axis` on are still those of the result. */
static float mixed(const kernel *k, ls_ref_coordinates at, int axis) { // NOLINT(misc-no-recursion)
    const fused_operand *x = &k->parents[0];
    if (axis == x->shape->rank)
        return x->terms[ls_ref_index_of(x->shape, &at)].word;
    float place = place_of(k, axis, at.at[axis]);
    at.at[axis] = (int64_t)place;
    float below = mixed(k, at, axis + 1);
    at.at[axis] += at.at[axis] + 1 < x->shape->extents[axis];
    return below + (mixed(k, at, axis + 1) - below) * (place - floorf(place));
}

static void run_resize(const kernel *k, term *out) {
    for (int64_t cell = 0; cell < ls_shape_count(&k->node->shape); cell++)
        out[cell].word = mixed(k, ls_ref_coordinates_of(&k->node->shape, cell), 2);
}

static void (*const kernels[LS_OP_TOTAL])(const kernel *, term *) = {
    [LS_OP_LAYER_NORM] = run_norm,     [LS_OP_RMS_NORM] = run_norm, [LS_OP_GROUP_NORM] = run_norm,
    [LS_OP_ATTENTION] = run_attention, [LS_OP_RESIZE] = run_resize,
};

bool has_fused_kernel(const ls_node *node) {
    return kernels[node->op] && (node->op != LS_OP_RESIZE || node->attrs.of[LS_KEY_LINEAR].integer);
}

void run_fused_kernel(liberal_choices *w, const ls_node *node, const fused_operand *parents,
                      term *out) {
    kernels[node->op](&(kernel){w, node, parents}, out);
    for (int64_t cell = 0; cell < ls_shape_count(&node->shape); cell++)
        out[cell].word = liberal_result(w, out[cell].word);
}
