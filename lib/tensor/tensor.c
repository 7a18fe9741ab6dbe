#include "lib/tensor/tensor.h"

#include "lib/tensor/error.h"
#include "lib/tensor/storage.h"

#include <stdlib.h>
#include <string.h>

/* Keeps every offset into a strided tensor, in bytes, well within 64 bits. */
#define MAX_REACH (INT64_C(1) << 56)

ls_tensor ls_tensor_over(const ls_shape *shape, float *cells) {
    return (ls_tensor){.shape = *shape, .count = ls_shape_count(shape), .cells = cells};
}

static ls_tensor *boxed(const ls_tensor *value, ls_error *error) {
    ls_tensor *tensor = malloc(sizeof *tensor);
    if (tensor)
        *tensor = *value;
    else
        ls_out_of_memory(error);
    return tensor;
}

ls_tensor *ls_tensor_allocate(const ls_shape *shape, ls_error *error) {
    ls_tensor empty = ls_tensor_over(shape, NULL);
    ls_tensor *tensor = boxed(&empty, error);
    if (!tensor || tensor->count == 0)
        return tensor;
    tensor->cells = ls_storage_new(tensor->count);
    tensor->owns_cells = true;
    if (tensor->cells)
        return tensor;
    free(tensor);
    ls_error_set(error, LS_OUT_OF_MEMORY, "out of memory for a tensor of shape %s",
                 ls_shape_format(shape).text);
    return NULL;
}

ls_tensor *ls_tensor_new(size_t rank, const int64_t *extents, ls_error *error) {
    ls_shape shape;
    if (ls_shape_from_list(&shape, (ls_list){rank, extents}, error) != LS_OK)
        return NULL;
    ls_tensor *tensor = ls_tensor_allocate(&shape, error);
    if (tensor && tensor->count > 0)
        memset(tensor->cells, 0, (size_t)tensor->count * sizeof(float));
    return tensor;
}

static ls_status set_strides(ls_tensor *tensor, const int64_t *strides, ls_error *error) {
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        int64_t limit = MAX_REACH / tensor->shape.extents[axis];
        if (strides[axis] > limit || strides[axis] < -limit)
            return ls_fail(error, LS_BAD_ARGUMENT, "the stride of axis %d is beyond any memory",
                           axis);
        tensor->strides[axis] = strides[axis];
    }
    tensor->strided = true;
    return LS_OK;
}

ls_tensor *ls_tensor_wrap(size_t rank, const int64_t *extents, const int64_t *strides, float *cells,
                          ls_error *error) {
    ls_shape shape;
    if (ls_shape_from_list(&shape, (ls_list){rank, extents}, error) != LS_OK)
        return NULL;
    ls_tensor tensor = ls_tensor_over(&shape, cells);
    if (tensor.count > 0 && !cells) {
        ls_error_set(error, LS_BAD_ARGUMENT, "the cells are NULL");
        return NULL;
    }
    if (tensor.count > 0 && strides && set_strides(&tensor, strides, error) != LS_OK)
        return NULL;
    return boxed(&tensor, error);
}

void ls_tensor_free(ls_tensor *tensor) {
    if (tensor && tensor->owns_cells)
        free(tensor->cells);
    free(tensor);
}

size_t ls_tensor_rank(const ls_tensor *tensor) {
    return (size_t)tensor->shape.rank;
}

const int64_t *ls_tensor_extents(const ls_tensor *tensor) {
    return tensor->shape.extents;
}

int64_t ls_tensor_count(const ls_tensor *tensor) {
    return tensor->count;
}

float *ls_tensor_cells(const ls_tensor *tensor) {
    return tensor->cells;
}

ls_type ls_tensor_type(const ls_tensor *tensor) {
    return tensor->shape.type;
}

ls_status ls_tensor_set_type(ls_tensor *tensor, ls_type type, ls_error *error) {
    if (!tensor)
        return ls_fail(error, LS_BAD_ARGUMENT, "the tensor is NULL");
    ls_status status = ls_check_type(type, error);
    if (status == LS_OK)
        tensor->shape.type = type;
    return status;
}
