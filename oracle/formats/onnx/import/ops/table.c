#include "oracle/formats/onnx/import/ops/table.h"

#include <stdlib.h>

static const op_import *const families[] = {
    activation_imports, arithmetic_imports,  attention_imports,
    constant_imports,   conversion_imports,  dense_imports,
    division_imports,   einsum_imports,      indexing_imports,
    logic_imports,      loss_imports,        norm_imports,
    quantised_imports,  rearranging_imports, recurrent_imports,
    reduction_imports,  resize_imports,      selection_imports,
    shape_imports,      window_imports,      NULL,
};

int64_t import_same_op(importer *im) {
    int64_t parents[LS_MOST_ELEMENTWISE_PARENTS];
    size_t count = input_nodes(im, parents, LS_MOST_ELEMENTWISE_PARENTS);
    return import_op(im, im->row->op, parents, count, NULL);
}

#define FROM_ROW(ID, name, arity, ...) {NULL, import_same_op, arity, arity, .op = LS_OP_##ID},

const op_import *find_op_import(const char *type) {
    for (size_t i = 0; families[i]; i++)
        for (const op_import *row = families[i]; row->type; row++)
            if (strcmp(row->type, type) == 0)
                return row;
    static const op_import elementwise[] = {LS_EACH_ELEMENTWISE(FROM_ROW)};
    for (size_t i = 0; i < sizeof elementwise / sizeof *elementwise; i++)
        if (strcmp(onnx_text(ls_ops[elementwise[i].op].onnx), type) == 0 && type[0])
            return &elementwise[i];
    return NULL;
}

static bool understands(importer *im, const char *name) {
    for (const char *at = onnx_text(im->row->attributes); *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " <");
        if (length == strlen(name) && strncmp(at, name, length) == 0)
            return at[length] != '<' || im->scope->opset < strtol(at + length + 1, NULL, 10) ||
                   import_invalid(im, "in this opset it has no attribute `%s`", name) == 0;
        at += strcspn(at, " ");
    }
    return import_unsupported(im, "%s with the attribute %.40s", im->op->op_type, name) == 0;
}

static bool fits_row(importer *im, const op_import *row) {
    const Onnx__NodeProto *node = im->op;
    if (node->n_input > row->most_inputs || node->n_output == 0 ||
        node->n_output - 1 > row->more_outputs)
        return import_invalid(im, "it cannot have %zu inputs and %zu outputs", node->n_input,
                              node->n_output) == 0;
    bool fits = true;
    for (size_t i = 0; i < node->n_attribute; i++)
        fits &= understands(im, onnx_text(node->attribute[i]->name));
    for (size_t i = 0; i < node->n_input || i < row->least_inputs; i++)
        if (i < row->least_inputs || row->most_inputs == ANY_NUMBER || has_input(im, i))
            fits &= input_node(im, i) >= 0;
    return fits;
}

void import_by_row(importer *im, const op_import *row) {
    im->row = row;
    if (!fits_row(im, row))
        return;
    ls_type type = row->widens ? input_shape(im, 0).type : LS_F32;
    bool widens = ls_is_narrow_float(type);
    for (size_t i = 0; widens && i < im->op->n_input; i++)
        im->inputs[i] = emit_widened(im, im->inputs[i]);
    size_t unsupported_before = im->unsupported_count;
    im->outputs[0] = row->import(im);
    for (size_t i = 0; i < im->op->n_output; i++) {
        if (im->unsupported_count > unsupported_before)
            im->outputs[i] = -1;
        if (widens && import_shape(im, im->outputs[i]).type == LS_F32)
            im->outputs[i] = emit_as_type(im, im->outputs[i], type);
    }
}
