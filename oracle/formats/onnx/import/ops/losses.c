/* The losses of a classifier. Their inputs are scores, target classes and a weight for each class.
 */
#include "oracle/formats/onnx/import/ops/table.h"

#define LOSS "ignore_index reduction"

/* Each has the shape of the targets. */
typedef struct targets {
    int64_t classes;    /* with 0 for one that is ignored */
    int64_t is_ignored; /* or -1 if the node ignores none */
} targets;

static bool read_targets(importer *im, targets *t) {
    ls_shape shape = input_shape(im, 0);
    if (!input_has_rank(im, 0, 2, LS_MAX_RANK))
        return false;
    shape.rank--;
    for (int axis = 1; axis < shape.rank; axis++)
        shape.extents[axis] = shape.extents[axis + 1];
    *t = (targets){input_node(im, 1), -1};
    if (attribute_named(im, "ignore_index")) {
        t->is_ignored = emit_with_number(im, LS_OP_EQUAL, t->classes,
                                         (double)integer_attribute(im, "ignore_index", 0));
        t->classes = emit_where(im, t->is_ignored, emit_like(im, t->classes, 0), t->classes);
    }
    return input_has_shape(im, 1, &shape) &&
           (!has_input(im, 2) ||
            input_has_shape(im, 2, &(ls_shape){1, {input_shape(im, 0).extents[1]}}));
}

static int64_t zero_where_ignored(importer *im, const targets *t, int64_t x) {
    return t->is_ignored < 0 ? x : emit_where(im, t->is_ignored, emit_like(im, x, 0), x);
}

/* A mean divides by the sum of the weights of the targets that count. */
static int64_t weighed_and_reduced(importer *im, const targets *t, int64_t losses) {
    enum {
        MEAN,
        SUM,
        NONE
    };
    int reduction =
        choice_attribute(im, "reduction", (const char *const[]){"mean", "sum", "none", NULL});
    int rank = input_shape(im, 1).rank;
    if (reduction == MEAN && t->is_ignored < 0 && !has_input(im, 2))
        return emit_reduction(im, LS_OP_REDUCE_MEAN, losses, 0, rank, false);
    int64_t weights =
        zero_where_ignored(im, t,
                           has_input(im, 2) ? emit_gather(im, input_node(im, 2), t->classes, 0)
                                            : emit_like(im, losses, 1));
    if (has_input(im, 2))
        losses = emit_binary(im, LS_OP_MUL, losses, weights);
    if (reduction == NONE)
        return losses;
    int64_t sum = emit_reduction(im, LS_OP_REDUCE_SUM, losses, 0, rank, false);
    if (reduction == SUM)
        return sum;
    return emit_binary(im, LS_OP_DIV, sum,
                       emit_reduction(im, LS_OP_REDUCE_SUM, weights, 0, rank, false));
}

static int64_t negative_log_likelihood(importer *im) {
    targets t;
    if (!read_targets(im, &t))
        return -1;
    ls_shape shape = input_shape(im, 1);
    int64_t picked =
        emit_gather_elements(im, input_node(im, 0), emit_unsqueeze(im, t.classes, 1), 1);
    int64_t losses = emit_unary(im, LS_OP_NEG, emit_reshape(im, picked, &shape));
    return weighed_and_reduced(im, &t, zero_where_ignored(im, &t, losses));
}

static int64_t softmax_cross_entropy(importer *im) {
    targets t;
    if (!read_targets(im, &t))
        return -1;
    if (wants_output(im, 1))
        set_output(im, 1, emit_along(im, LS_OP_LOG_SOFTMAX, im->inputs, 1, 1));
    ls_attrs attrs = no_attrs();
    if (t.is_ignored >= 0)
        set_integer(&attrs, LS_KEY_IGNORE, integer_attribute(im, "ignore_index", 0));
    return weighed_and_reduced(im, &t, import_op(im, LS_OP_CROSS_ENTROPY, im->inputs, 2, &attrs));
}

const op_import loss_imports[] = {
    {"NegativeLogLikelihoodLoss", negative_log_likelihood, 2, 3, LOSS, .widens = true},
    {"SoftmaxCrossEntropyLoss", softmax_cross_entropy, 2, 3, LOSS, 1, .widens = true},
    {0},
};
