#include "plugins/onednn/primitive.h"

enum {
    MOST_OTHER_ARGUMENTS = MOST_POST_OPS + 8, /* beside the parents: the result, scales and so on */
};

primitive start_primitive(builder *b, const ls_plugin_node *node, bool is_row_major) {
    primitive p = {b, node, node, is_row_major};
    check(b, dnnl_primitive_attr_create(&p.attributes), "attributes");
    own(b, ATTRIBUTES, p.attributes);
    p.arguments = new_bytes(b, (node->parent_count + MOST_OTHER_ARGUMENTS) * sizeof *p.arguments);
    return p;
}

tensor operand(primitive *p, size_t parent) {
    tensor t = parent_state(p->b, p->node, parent)->value;
    return p->is_row_major ? row_major(p->b, t) : t;
}

tensor raised_operand(primitive *p, size_t parent, int rank) {
    tensor t = operand(p, parent);
    return reshaped(p->b, t, raised(extents_in(layout_of(t)), rank));
}

layout pass(primitive *p, int argument, tensor t) {
    p->arguments[p->argument_count++] = (dnnl_exec_arg_t){argument, t};
    return layout_of(t);
}

layout pass_in_any_layout(primitive *p, int argument, tensor t) {
    layout l = pass(p, argument, t);
    return tagged(p->b, extents_in(l), type_in(l), dnnl_format_tag_any);
}

dnnl_post_ops_t new_post_ops(builder *b) {
    dnnl_post_ops_t post_ops;
    check(b, dnnl_post_ops_create(&post_ops), "post-ops");
    return own(b, POST_OPS, post_ops);
}

void append_binary(primitive *p, dnnl_post_ops_t post_ops, dnnl_alg_kind_t algorithm,
                   tensor other) {
    extents e = raised(extents_in(layout_of(other)), extents_of(&p->node->result).rank);
    int argument = DNNL_ARG_ATTR_MULTIPLE_POST_OP(dnnl_post_ops_len(post_ops)) | DNNL_ARG_SRC_1;
    layout l = pass(p, argument, reshaped(p->b, other, e));
    check(p->b, dnnl_post_ops_append_binary(post_ops, algorithm, l), "a binary post-op");
}

layout result_shaped(primitive *p, extents e) {
    dnnl_data_type_t type = type_of(&p->last->result);
    return p->is_row_major ? strided(p->b, e, type, NULL)
                           : tagged(p->b, e, type, dnnl_format_tag_any);
}

layout result_layout(primitive *p) {
    return result_shaped(p, extents_of(&p->node->result));
}

static layout chosen_layout(const primitive *p, int argument) {
    return dnnl_primitive_desc_query_md(p->descriptor, dnnl_query_exec_arg_md, argument);
}

tensor run_primitive(primitive *p, const DLTensor *output) {
    builder *b = p->b;
    own(b, DESCRIPTOR, p->descriptor);
    for (dnnl_exec_arg_t *each = p->arguments; each < p->arguments + p->argument_count; each++)
        if (each->arg == DNNL_ARG_SRC || each->arg == DNNL_ARG_WEIGHTS)
            each->memory = laid_out(b, each->memory, chosen_layout(p, each->arg));
    layout l = chosen_layout(p, DNNL_ARG_DST);
    bool fits = output && dnnl_memory_desc_equal(l, strided(b, extents_in(l), type_in(l), NULL));
    tensor result = fits ? over(b, l, output->data) : new_tensor(b, l);
    if (p->addend)
        reorder(b, p->addend, result);
    pass(p, DNNL_ARG_DST, result);
    execute(b, p->descriptor, p->argument_count, p->arguments);
    return reshaped(b, result, extents_of(&p->last->result));
}
