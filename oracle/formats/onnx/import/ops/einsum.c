/* An Einsum of one or two operands, as sums, permutations and a matmul. An axis has a letter for
 * its label, or a digit if it is one of those that `...` stands for. */
#include "oracle/formats/onnx/import/ops/table.h"

#include <ctype.h>

typedef struct labels {
    char of[2 * LS_MAX_RANK + 1];
} labels;

typedef struct labelled {
    int64_t node;
    labels axes;
} labelled;

static int count_of(const labels *list) {
    return (int)strlen(list->of);
}

static bool append(labels *list, char label) {
    int count = count_of(list);
    if (count + 1 < (int)sizeof list->of)
        list->of[count] = label;
    return count < LS_MAX_RANK;
}

static labels joined(labels first, labels second) {
    for (const char *label = second.of; *label; label++)
        append(&first, *label);
    return first;
}

/* Those of `list` that are among `others`, or those that are not. */
static labels filtered(labels list, labels others, bool are_among) {
    labels kept = {0};
    for (const char *label = list.of; *label; label++)
        if ((strchr(others.of, *label) != NULL) == are_among)
            append(&kept, *label);
    return kept;
}

/* Reads up to a comma, an arrow or the end. The axes of `...` line up at their last, as in
 * broadcasting. */
static bool read_term(const char **text, int hidden_axes, labels *term) {
    bool fits = true;
    *term = (labels){0};
    for (; fits && **text && **text != ',' && **text != '-'; ++*text) {
        if (strncmp(*text, "...", 3) == 0) {
            for (int axis = LS_MAX_RANK - hidden_axes; axis < LS_MAX_RANK; axis++)
                fits &= append(term, (char)('0' + axis));
            *text += 2;
        } else if (**text != ' ') {
            fits = isascii(**text) && isalpha(**text) && append(term, **text);
        }
    }
    return fits;
}

static bool has_repeats(const labels *list) {
    for (const char *label = list->of; *label; label++)
        if (strchr(label + 1, *label))
            return true;
    return false;
}

/* The axes of `...`, and then the letters that occur once, in order. */
static labels implied_result(const labelled *operands) {
    labels result = {0};
    for (int label = '0'; label <= 'z'; label++) {
        int uses = !!strchr(operands[0].axes.of, label) + !!strchr(operands[1].axes.of, label);
        if (uses == 1 || (uses == 2 && isdigit(label)))
            append(&result, (char)label);
    }
    return result;
}

static bool read_equation(importer *im, labelled *operands, labels *result) {
    ProtobufCBinaryData written = attribute_named(im, "equation")->s;
    char *copy = import_scratch(im, written.len, 1);
    memcpy(copy, onnx_text((const char *)written.data), written.len);
    const char *text = copy;
    int most_hidden = 0;
    bool fits = true;
    for (size_t i = 0; fits && i < im->op->n_input; i++) {
        labelled *x = &operands[i];
        int rank = input_shape(im, i).rank;
        x->node = input_node(im, i);
        fits = (i == 0 || *text++ == ',') && read_term(&(const char *){text}, 0, &x->axes);
        int hidden = rank - count_of(&x->axes);
        fits = fits && read_term(&text, hidden, &x->axes) && count_of(&x->axes) == rank;
        most_hidden = hidden > most_hidden ? hidden : most_hidden;
        if (fits && has_repeats(&x->axes))
            return import_unsupported(im, "Einsum that takes a diagonal") == 0;
    }
    *result = implied_result(operands);
    if (fits && strncmp(text, "->", 2) == 0) {
        text += 2;
        fits = read_term(&text, most_hidden, result);
    }
    labels unknown = filtered(*result, joined(operands[0].axes, operands[1].axes), false);
    return (fits && !*text && !unknown.of[0] && !has_repeats(result) &&
            count_of(result) <= LS_MAX_RANK) ||
           import_invalid(im, "its equation does not fit its inputs") == 0;
}

/* `order` has the same labels as x. */
static int64_t arranged(importer *im, labelled x, labels order) {
    int64_t axes[LS_MAX_RANK] = {0};
    for (int i = 0; order.of[i]; i++)
        axes[i] = strchr(x.axes.of, order.of[i]) - x.axes.of;
    return strcmp(x.axes.of, order.of) == 0 ? x.node : emit_permute(im, x.node, axes);
}

static labelled summed_but_for(importer *im, labelled x, labels wanted) {
    labels kept = filtered(x.axes, wanted, true);
    labels summed = filtered(x.axes, wanted, false);
    if (!summed.of[0])
        return x;
    int64_t lined_up = arranged(im, x, joined(kept, summed));
    return (labelled){
        emit_reduction(im, LS_OP_REDUCE_SUM, lined_up, count_of(&kept), count_of(&x.axes), false),
        kept};
}

/* Returns x as a batch of matrices, and writes its shape from before their axes are merged. */
static int64_t as_matrices(importer *im, labelled x, labels batch, labels rows, labels columns,
                           ls_shape *apart) {
    int64_t lined_up = arranged(im, x, joined(joined(batch, rows), columns));
    ls_shape shape = *apart = import_shape(im, lined_up);
    int first = count_of(&batch);
    shape.extents[first] = count_between(apart, first, first + count_of(&rows));
    shape.extents[first + 1] = count_between(apart, first + count_of(&rows), apart->rank);
    shape.rank = first + 2;
    return emit_reshape(im, lined_up, &shape);
}

static labelled contracted(importer *im, labelled a, labelled b, labels result) {
    labels shared = filtered(a.axes, b.axes, true);
    labels batch = filtered(shared, result, true);
    labels inner = filtered(shared, result, false);
    labels rows = filtered(a.axes, shared, false);
    labels columns = filtered(b.axes, shared, false);
    int first = count_of(&batch);
    if (first + 2 > LS_MAX_RANK)
        return (labelled){import_unsupported(im, "Einsum with over 6 batch axes"), result};
    ls_shape left;
    ls_shape right;
    int64_t matrices = as_matrices(im, a, batch, rows, inner, &left);
    int64_t others = as_matrices(im, b, batch, inner, columns, &right);
    for (int i = 0; i < count_of(&inner); i++)
        if (left.extents[first + count_of(&rows) + i] != right.extents[first + i])
            return (labelled){import_unsupported(im, "Einsum over extents that differ"), result};
    int64_t product = emit_binary(im, LS_OP_MATMUL, matrices, others);
    ls_shape shape = import_shape(im, product);
    shape.rank = first;
    for (int i = 0; i < count_of(&rows); i++)
        shape.extents[shape.rank++] = left.extents[first + i];
    for (int i = 0; i < count_of(&columns); i++)
        shape.extents[shape.rank++] = right.extents[first + count_of(&inner) + i];
    return (labelled){emit_reshape(im, product, &shape), joined(joined(batch, rows), columns)};
}

/* With more operands, a kernel may take the products in any order. */
static int64_t einsum(importer *im) {
    labelled operands[2] = {0};
    labels result;
    if (im->op->n_input > 2)
        return import_unsupported(im, "Einsum of over two operands");
    if (!needs_attribute(im, "equation") || !read_equation(im, operands, &result))
        return -1;
    labelled y = summed_but_for(im, operands[0], joined(result, operands[1].axes));
    if (im->op->n_input == 2)
        y = contracted(im, y, summed_but_for(im, operands[1], joined(result, y.axes)), result);
    return emit_as_type(im, arranged(im, y, result), input_shape(im, 0).type);
}

const op_import einsum_imports[] = {
    {"Einsum", einsum, 1, ANY_NUMBER, "equation", .widens = true},
    {0},
};
