/* Attention, rotary embeddings and the loss as ONNX's own ops, each of which wants certain ranks.
 */
#include "lib/tensor/word.h"
#include "oracle/formats/onnx/fused_forms.h"
#include "oracle/formats/onnx/opsets.h"

#include <math.h>

enum {
    HEADED_RANK = 4, /* [batch,heads,positions,width] */
    IGNORED_CLASS = -1,
};

/* The same cells, with leading extents of 1 up to `rank`. */
static ls_shape at_rank(const ls_shape *shape, int rank) {
    ls_shape raised = {rank > shape->rank ? rank : shape->rank, .type = shape->type};
    for (int axis = 0; axis < raised.rank; axis++) {
        int own = axis - (raised.rank - shape->rank);
        raised.extents[axis] = own < 0 ? 1 : shape->extents[own];
    }
    return raised;
}

static const char *reshaped(exporter *ex, const char *x, const ls_shape *from, ls_shape to) {
    return ls_shape_equal(from, &to) ? x : export_reshape(ex, x, &to);
}

static const char *stretched(exporter *ex, const char *x, const ls_shape *from, ls_shape to) {
    return ls_shape_equal(from, &to)
               ? x
               : EXPORT(ex, "Expand", x, export_integers(ex, ls_shape_as_list(&to)));
}

/* ONNX has nothing like `safe`, and multiplies q and k each by the root of the scale. */
static int attention_opset(const fused_node *n) {
    float scale = fused_word(n, LS_KEY_SCALE, 1);
    if (n->shape->rank > HEADED_RANK || fused_flag(n, LS_KEY_SAFE) || !isfinite(scale) ||
        scale <= 0)
        return 0;
    return n->parent_count > 3 && fused_flag(n, LS_KEY_CAUSAL) ? OPSET_CAUSAL_MASK
                                                               : OPSET_TRANSFORMERS;
}

/* A mask is stretched to every query and key, since from opset 24 a short one counts as padded. */
static void write_attention(exporter *ex, const fused_node *n) {
    const char *inputs[4];
    for (size_t i = 0; i < 3; i++)
        inputs[i] = reshaped(ex, n->parents[i], n->parent_shapes[i],
                             at_rank(n->parent_shapes[i], HEADED_RANK));
    if (n->parent_count > 3) {
        ls_shape mask = at_rank(n->parent_shapes[3], 2);
        mask.extents[mask.rank - 2] = n->shape->extents[n->shape->rank - 2];
        mask.extents[mask.rank - 1] = n->parent_shapes[1]->extents[n->shape->rank - 2];
        inputs[3] = stretched(ex, n->parents[3], n->parent_shapes[3], mask);
    }
    const char *mixed = export_node(ex, "Attention", inputs, n->parent_count);
    if (!ls_attrs_omit(n->attrs, LS_KEY_SCALE))
        export_word_attribute(ex, "scale", n->attrs->of[LS_KEY_SCALE].word);
    if (fused_flag(n, LS_KEY_CAUSAL))
        export_integer_attribute(ex, "is_causal", 1);
    if (n->shape->rank < HEADED_RANK)
        export_reshape(ex, mixed, n->shape);
}

const fused_form attention_form = {attention_opset, write_attention};

static int rope_opset(const fused_node *n) {
    (void)n;
    return OPSET_TRANSFORMERS;
}

static bool has_heads_that_share_angles(const fused_node *n) {
    return n->shape->rank == HEADED_RANK &&
           at_rank(n->parent_shapes[1], HEADED_RANK).extents[1] == 1 &&
           at_rank(n->parent_shapes[2], HEADED_RANK).extents[1] == 1;
}

/* ONNX has an angle for each batch, position and pair. Any other x goes as one head of one batch.
 */
static void write_rope(exporter *ex, const fused_node *n) {
    int64_t width = n->shape->extents[n->shape->rank - 1];
    ls_shape headed = {HEADED_RANK, {1, 1, ls_shape_count(n->shape) / width, width}};
    ls_shape angles = *n->shape;
    angles.extents[angles.rank - 1] = width / 2;
    if (has_heads_that_share_angles(n)) {
        headed = *n->shape;
        angles.extents[1] = 1;
    }
    const char *inputs[3] = {reshaped(ex, n->parents[0], n->shape, headed)};
    for (size_t i = 1; i < 3; i++)
        inputs[i] = reshaped(ex, stretched(ex, n->parents[i], n->parent_shapes[i], angles), &angles,
                             (ls_shape){3, {headed.extents[0], headed.extents[2], width / 2}});
    const char *turned = export_node(ex, "RotaryEmbedding", inputs, 3);
    if (fused_flag(n, LS_KEY_INTERLEAVED))
        export_integer_attribute(ex, "interleaved", 1);
    reshaped(ex, turned, &headed, *n->shape);
}

const fused_form rope_form = {rope_opset, write_rope};

static int cross_entropy_opset(const fused_node *n) {
    return n->parent_shapes[0]->extents[n->shape->rank > 0] <= INT32_MAX ? OPSET_BASE : 0;
}

/* ONNX has no class that counts from the end. */
static const char *classes_from_the_front(exporter *ex, const fused_node *n) {
    const char *target = n->parents[1];
    ls_type type = n->parent_shapes[1]->type;
    int64_t count = n->parent_shapes[0]->extents[n->shape->rank > 0];
    const char *is_from_end = EXPORT(ex, "Less", target, export_cell(ex, type, 0));
    const char *raised = EXPORT(ex, "Add", target, export_cell(ex, type, ls_integer_cell(count)));
    const char *classes = EXPORT(ex, "Where", is_from_end, raised, target);
    if (ls_attrs_omit(n->attrs, LS_KEY_IGNORE))
        return classes;
    const char *ignored =
        export_cell(ex, type, ls_integer_cell(n->attrs->of[LS_KEY_IGNORE].integer));
    const char *is_ignored = EXPORT(ex, "Equal", target, ignored);
    return EXPORT(ex, "Where", is_ignored, export_cell(ex, type, ls_integer_cell(IGNORED_CLASS)),
                  classes);
}

static void write_cross_entropy(exporter *ex, const fused_node *n) {
    ls_shape losses = at_rank(n->shape, 1);
    const char *x =
        reshaped(ex, n->parents[0], n->parent_shapes[0], at_rank(n->parent_shapes[0], 2));
    const char *classes = reshaped(ex, classes_from_the_front(ex, n), n->shape, losses);
    const char *loss = EXPORT(ex, "SoftmaxCrossEntropyLoss", x, classes);
    export_text_attribute(ex, "reduction", "none");
    if (!ls_attrs_omit(n->attrs, LS_KEY_IGNORE))
        export_integer_attribute(ex, "ignore_index", IGNORED_CLASS);
    reshaped(ex, loss, &losses, *n->shape);
}

const fused_form cross_entropy_form = {cross_entropy_opset, write_cross_entropy};
