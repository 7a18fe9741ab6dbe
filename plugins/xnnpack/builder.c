#include "plugins/xnnpack/builder.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct block {
    struct block *next;
    max_align_t cells[];
} block;

static void note(builder *b, outcome status) {
    if (b->failure == xnn_status_success)
        b->failure = status;
}

void *allocate(builder *b, size_t bytes) {
    block *fresh = malloc(sizeof *fresh + bytes + XNN_EXTRA_BYTES);
    if (!fresh) {
        note(b, xnn_status_out_of_memory);
        return NULL;
    }
    fresh->next = b->blocks;
    b->blocks = fresh;
    return memset(fresh->cells, UCHAR_MAX, bytes + XNN_EXTRA_BYTES);
}

void free_blocks(builder *b) {
    for (block *next; b->blocks; b->blocks = next) {
        next = b->blocks->next;
        free(b->blocks);
    }
}

void transpose(void *to, const void *from, size_t size, size_t count, size_t rows, size_t columns) {
    char *cell = to;
    for (size_t matrix = 0; matrix < count; matrix++)
        for (size_t column = 0; column < columns; column++)
            for (size_t row = 0; row < rows; row++, cell += size)
                memcpy(cell, (const char *)from + ((matrix * rows + row) * columns + column) * size,
                       size);
}

size_t arrange(size_t *to, const int64_t *by_axis, int rank, layout order, size_t missing) {
    if (order == AS_WRITTEN) {
        for (int axis = 0; axis < rank; axis++)
            to[axis] = (size_t)by_axis[axis];
        return (size_t)rank;
    }
    // The written axis for each of an image's. Shapes line up at their last axis.
    const int axes[] = {0, order == IMAGE_OF_RANK_4 ? 2 : -1, (int)order - 1, 1};
    for (size_t i = 0; i < 4; i++) {
        int axis = axes[i] - ((int)order - rank);
        to[i] = axis < 0 ? missing : (size_t)by_axis[axis];
    }
    return 4;
}

/* Only a `quantize` gives bytes and only a `dequantize` takes them, so their scale and their zero
 * point are parents of the node that is being defined. */
static outcome define_bytes(builder *b, bool is_signed, size_t rank, const size_t *extents,
                            const void *fixed_cells, uint32_t flags, uint32_t *id) {
    int32_t zero = 0;
    if (b->graph->nodes[b->node]->parent_count > 2)
        zero =
            is_signed ? *(const int8_t *)parent_cells(b, 2) : *(const uint8_t *)parent_cells(b, 2);
    return xnn_define_quantized_tensor_value(
        b->subgraph, is_signed ? xnn_datatype_qint8 : xnn_datatype_quint8, zero,
        *(const float *)parent_cells(b, 1), rank, extents, fixed_cells, *id, flags, id);
}

/* With no flags, any cells are fixed. Otherwise they are bound when the subgraph runs. */
static uint32_t define_value(builder *b, const DLTensor *shape, layout order, void *cells,
                             uint32_t flags) {
    size_t extents[XNN_MAX_TENSOR_DIMS];
    size_t rank = arrange(extents, shape->shape, shape->ndim, order, 1);
    uint32_t id = XNN_INVALID_VALUE_ID;
    if (flags) {
        id = b->external_count++;
        b->externals[id] = (struct xnn_external_value){id, cells};
        cells = NULL;
    }
    if (shape->dtype.bits == 8)
        note(b, define_bytes(b, ls_plugin_is(shape, LS_I8), rank, extents, cells, flags, &id));
    else
        note(b, xnn_define_tensor_value(b->subgraph,
                                        ls_plugin_is(shape, LS_F16) ? xnn_datatype_fp16
                                                                    : xnn_datatype_fp32,
                                        rank, extents, cells, id, flags, &id));
    return id;
}

static void *as_image(builder *b, const DLTensor *shape, const void *cells, layout order) {
    size_t e[4];
    arrange(e, shape->shape, shape->ndim, order, 1);
    void *image = allocate(b, bytes_of(shape));
    if (image)
        transpose(image, cells, shape->dtype.bits / 8, e[0], e[3], e[1] * e[2]);
    return image;
}

uint32_t parent_value(builder *b, size_t parent) {
    int64_t id = b->graph->nodes[b->node]->parents[parent];
    const DLTensor *shape = parent_shape(b, parent);
    layout order = b->plans[b->node].layout;
    value *v = &b->values[id];
    if (b->plans[id].stage == b->stage ||
        (v->stage == b->stage && v->layout == order && shape->dtype.bits > 8))
        return v->id;
    v->stage = b->stage;
    v->layout = order;
    v->id = define_value(
        b, shape, order, order == AS_WRITTEN ? v->cells : as_image(b, shape, v->cells, order),
        b->graph->nodes[id]->op == LS_OP_CONST ? 0 : XNN_VALUE_FLAG_EXTERNAL_INPUT);
    return v->id;
}

uint32_t result_value(builder *b) {
    const DLTensor *shape = &b->graph->nodes[b->node]->result;
    const node_plan *plan = &b->plans[b->node];
    value *v = &b->values[b->node];
    if (!plan->leaves_its_stage)
        return v->id = define_value(b, shape, plan->layout, NULL, 0);
    v->cells = v->cells ? v->cells : allocate(b, bytes_of(shape));
    v->image = plan->layout == AS_WRITTEN ? NULL : allocate(b, bytes_of(shape));
    return v->id = define_value(b, shape, plan->layout, v->image ? v->image : v->cells,
                                XNN_VALUE_FLAG_EXTERNAL_OUTPUT);
}

uint32_t float_value(builder *b, size_t rank, const size_t *extents, const void *fixed_cells) {
    uint32_t id = XNN_INVALID_VALUE_ID;
    note(b, xnn_define_tensor_value(b->subgraph, xnn_datatype_fp32, rank, extents, fixed_cells, id,
                                    0, &id));
    return id;
}

uint32_t bias_value(builder *b, size_t outputs) {
    return b->graph->nodes[b->node]->parent_count > 2
               ? float_value(b, 1, &outputs, parent_cells(b, 2))
               : XNN_INVALID_VALUE_ID;
}
