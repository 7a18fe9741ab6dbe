#include "oracle/backends/buffer.h"

#include <string.h>

bool buffer_open(buffer *placed, const ls_shape *shape, placing where) {
    *placed = (buffer){0};
    footprint taken = footprint_of(shape, &where);
    if (!region_open(&placed->memory, &taken, sizeof(float), &where, UNWRITTEN_WORD))
        return false;
    placed->tensor = ls_tensor_wrap((size_t)shape->rank, shape->extents,
                                    placing_is_strided(&where) ? taken.strides : NULL,
                                    placed->memory.data, NULL);
    return ls_tensor_set_type(placed->tensor, shape->type, NULL) == LS_OK;
}

void buffer_close(buffer *placed) {
    ls_tensor_free(placed->tensor);
    placed->tensor = NULL;
    region_close(&placed->memory);
}

void buffer_fill(buffer *placed, const ls_tensor *value) {
    const ls_tensor *tensor = placed->tensor;
    if (!tensor->strided && value->count > 0)
        memcpy(tensor->cells, value->cells, (size_t)value->count * sizeof(float));
    int last = value->shape.rank - 1;
    int64_t row = last >= 0 ? value->shape.extents[last] : 1;
    int64_t step = last >= 0 ? tensor->strides[last] : 0;
    for (int64_t first = 0; tensor->strided && first < value->count; first += row) {
        int64_t offset = offset_of_cell(&value->shape, tensor->strides, first);
        for (int64_t i = 0; i < row; i++)
            tensor->cells[offset + i * step] = value->cells[first + i];
    }
}
