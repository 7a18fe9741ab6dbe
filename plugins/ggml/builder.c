#include "plugins/ggml/builder.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A cell that a kernel leaves unwritten is then a NaN, in every run. */
bool give_cells(builder *b, tensor t) {
    if (!t->data && t->view_src)
        t->data = (char *)t->view_src->data + t->view_offs;
    if (t->data)
        return true;
    t->data = b->blocks[b->block_count++] = malloc(ggml_nbytes(t));
    return t->data && memset(t->data, UCHAR_MAX, ggml_nbytes(t));
}

tensor dense(builder *b, tensor t) {
    return ggml_is_contiguous(t) ? t : ggml_cont(b->context, t);
}

tensor in_rows(builder *b, tensor t) {
    return t->nb[0] == ggml_type_size(t->type) ? t : ggml_cont(b->context, t);
}

tensor shaped(builder *b, tensor t, extents e) {
    return ggml_reshape_4d(b->context, dense(b, t), e.ne[0], e.ne[1], e.ne[2], e.ne[3]);
}

tensor packed(builder *b, tensor t) {
    return shaped(b, t, (extents){{t->ne[0], t->ne[1], t->ne[2], t->ne[3]}});
}

tensor stretched(builder *b, tensor t, extents e) {
    if (memcmp(t->ne, e.ne, sizeof e.ne) == 0)
        return t;
    return ggml_repeat_4d(b->context, in_rows(b, t), e.ne[0], e.ne[1], e.ne[2], e.ne[3]);
}

tensor as_f32(builder *b, tensor t) {
    return t->type == GGML_TYPE_F32 ? t : ggml_cast(b->context, t, GGML_TYPE_F32);
}

tensor as_result(builder *b, tensor t, const ls_plugin_node *node) {
    enum ggml_type type = type_of(&node->result);
    t = shaped(b, t, extents_of(&node->result));
    return t->type == type ? t : ggml_cast(b->context, t, type);
}
