/* The primitives that copy cells. */
#include "plugins/onednn/primitive.h"

dnnl_status_t describe_copy(primitive *p, tensor from) {
    layout x = pass(p, DNNL_ARG_FROM, from);
    return dnnl_reorder_primitive_desc_create(
        &p->descriptor, x, p->b->engine,
        strided(p->b, extents_in(x), type_of(&p->node->result), NULL), p->b->engine, p->attributes);
}

dnnl_status_t describe_reorder(primitive *p) {
    return describe_copy(p, operand(p, 0));
}

/* Some pairs of types have no reorder but by way of f32. */
dnnl_status_t describe_cast(primitive *p) {
    tensor x = operand(p, 0);
    return describe_copy(p, p->is_row_major ? converted(p->b, x, dnnl_f32) : x);
}

dnnl_status_t describe_slice(primitive *p) {
    tensor whole = operand(p, 0);
    dnnl_dims_t start = {0};
    start[p->node->axis] = p->node->start;
    extents e = extents_of(&p->node->result);
    dnnl_memory_desc_t part;
    dnnl_status_t status = dnnl_memory_desc_create_submemory(&part, layout_of(whole), e.of, start);
    return status == dnnl_success
               ? describe_copy(p, over(p->b, own(p->b, LAYOUT, part), cells_of(whole)))
               : status;
}

dnnl_status_t describe_concat(primitive *p) {
    int count = (int)p->node->parent_count;
    layout *parts = new_bytes(p->b, (size_t)count * sizeof(layout));
    for (int i = 0; i < count; i++)
        parts[i] = pass(p, DNNL_ARG_MULTIPLE_SRC + i, operand(p, (size_t)i));
    return dnnl_concat_primitive_desc_create(&p->descriptor, p->b->engine, result_layout(p), count,
                                             p->node->axis, parts, p->attributes);
}
