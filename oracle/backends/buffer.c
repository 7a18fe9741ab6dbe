#include "oracle/backends/buffer.h"

#include "lib/ref/cell.h"
#include "lib/tensor/poison.h"
#include "lib/tensor/storage.h"
#include "lib/tensor/word.h"
#include "oracle/case/expect.h"

#include <assert.h>
#include <stdlib.h>
#include <wchar.h>

enum {
    MARGIN_CELLS = 64, /* The margin at an end of the buffer that has no guard page. */
};

/* Fills in the strides. Returns how many cells the tensor spans, gaps included. */
static int64_t lay_out(const ls_shape *shape, placement arrangement, int64_t *strides) {
    int64_t stride = arrangement == PLACED_EVERY_OTHER ? 2 : 1;
    int64_t span = 1;
    for (int i = 0; i < shape->rank; i++) {
        int axis = arrangement == PLACED_COLUMN_MAJOR ? i : shape->rank - 1 - i;
        int64_t extent = shape->extents[axis];
        strides[axis] = arrangement == PLACED_BACKWARDS ? -stride : stride;
        span += stride * (extent - 1);
        stride = stride * extent + (arrangement == PLACED_PADDED_ROWS && extent > 1);
    }
    return span;
}

static size_t lead_bytes(const buffer *placed) {
    return (size_t)placed->lead * sizeof(float);
}

static size_t trail_bytes(const buffer *placed) {
    return (size_t)placed->trail * sizeof(float);
}

/* `first` is how far into the span the tensor's first cell lies. */
static void allocate(buffer *placed, placing where, int64_t first) {
    int64_t alignment = where.alignment > 1 ? where.alignment : 1;
    int64_t to_align = (alignment - first % alignment) % alignment;
    if (where.side == FENCE_NONE) {
        placed->lead = where.offset - where.offset % alignment + to_align;
        placed->storage = ls_storage_new(placed->lead + placed->span);
        return;
    }
    placed->lead = where.side == FENCE_BEFORE ? to_align : MARGIN_CELLS;
    placed->trail = where.side == FENCE_AFTER
                        ? (alignment - (placed->span - first) % alignment) % alignment
                        : MARGIN_CELLS;
    size_t bytes = (size_t)(placed->lead + placed->span + placed->trail) * sizeof(float);
    placed->fenced = pages_take(bytes);
    if (placed->fenced.start)
        placed->storage = (float *)(where.side == FENCE_BEFORE ? placed->fenced.start
                                                               : placed->fenced.end - bytes);
}

static void poison_margins(const buffer *placed, bool is_poisoned) {
    const float *end = placed->storage + placed->lead + placed->span;
    if (is_poisoned) {
        LS_POISON(placed->storage, lead_bytes(placed));
        LS_POISON(end, trail_bytes(placed));
        return;
    }
    LS_UNPOISON(placed->storage, lead_bytes(placed));
    LS_UNPOISON(end, trail_bytes(placed));
}

placing placing_with(placing where, const source_layout *own) {
    if (layout_is_given(own)) {
        where.arrangement = PLACED_ROW_MAJOR;
        where.layout = *own;
    }
    return where;
}

bool buffer_open(buffer *placed, const ls_shape *shape, placing where) {
    static_assert(sizeof(wchar_t) == sizeof(float), "wmemset fills words");
    *placed = (buffer){0};
    int64_t count = ls_shape_count(shape);
    int64_t strides[LS_MAX_RANK] = {0};
    float *cells = NULL;
    bool has_layout = layout_is_given(&where.layout);
    if (count > 0) {
        int64_t first = where.arrangement == PLACED_BACKWARDS ? count - 1 : 0;
        placed->span = has_layout ? layout_strides(&where.layout, shape, strides)
                                  : lay_out(shape, where.arrangement, strides);
        allocate(placed, where, first);
        if (!placed->storage)
            return false;
        wmemset((wchar_t *)placed->storage, UNWRITTEN_WORD,
                (size_t)(placed->lead + placed->span + placed->trail));
        poison_margins(placed, true);
        cells = placed->storage + placed->lead + first;
    }
    placed->tensor = ls_tensor_wrap(
        (size_t)shape->rank, shape->extents,
        where.arrangement == PLACED_ROW_MAJOR && !has_layout ? NULL : strides, cells, NULL);
    return ls_tensor_set_type(placed->tensor, shape->type, NULL) == LS_OK;
}

void buffer_close(buffer *placed) {
    ls_tensor_free(placed->tensor);
    if (placed->fenced.start) {
        poison_margins(placed, false);
        pages_give_back(placed->fenced);
    } else {
        free(placed->storage);
    }
    *placed = (buffer){0};
}

void buffer_fill(buffer *placed, const ls_tensor *value) {
    const ls_tensor *tensor = placed->tensor;
    if (!tensor->strided && value->count > 0)
        memcpy(tensor->cells, value->cells, (size_t)value->count * sizeof(float));
    int last = value->shape.rank - 1;
    int64_t row = last >= 0 ? value->shape.extents[last] : 1;
    int64_t step = last >= 0 ? tensor->strides[last] : 0;
    for (int64_t first = 0; tensor->strided && first < value->count; first += row) {
        ls_ref_coordinates coordinates = ls_ref_coordinates_of(&value->shape, first);
        int64_t offset = 0;
        for (int axis = 0; axis < last; axis++)
            offset += coordinates.at[axis] * tensor->strides[axis];
        for (int64_t i = 0; i < row; i++)
            tensor->cells[offset + i * step] = value->cells[first + i];
    }
}

uint64_t buffer_digest(const buffer *placed) {
    return digest_cells(placed->storage ? placed->storage + placed->lead : NULL, placed->span);
}

bool buffer_margins_are_clean(const buffer *placed) {
    if (!placed->storage)
        return true;
    bool clean = placed->fenced.start ||
                 ls_storage_padding_is_clean(placed->storage, placed->lead + placed->span);
    poison_margins(placed, false);
    for (int64_t i = 0; i < placed->lead + placed->trail; i++)
        clean &=
            ls_word_of(placed->storage[i < placed->lead ? i : i + placed->span]) == UNWRITTEN_WORD;
    poison_margins(placed, true);
    return clean;
}
