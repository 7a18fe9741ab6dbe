/* For a fault that computes a cell again in doubles, once soundly and once wrongly. */
#pragma once

#include "oracle/backends/faulty/scene.h"

#include <math.h>

/* Writes the wrong value only where it is 0.1% or more off. Any other cell keeps the reference's
 * word, so the fault cannot be found by the rounding of its own arithmetic. */
static inline void spoil(scene *s, int64_t cell, double sound, double wrong) {
    bool is_same = sound == wrong || (isnan(sound) && isnan(wrong)) ||
                   fabs(wrong - sound) < 0x1p-10 * fabs(sound);
    if (!is_same)
        s->out[cell] = isnan(wrong) ? ls_cell_of(LS_WORD_NAN) : (float)wrong;
}

static inline const ls_shape *parent_shape(const scene *s, size_t i) {
    return &s->parents[i].node->shape;
}

static inline const float *parent_cells(const scene *s, size_t i) {
    return s->parents[i].scene->out;
}

static inline int64_t integer_at(const scene *s, ls_key key) {
    return s->node->attrs.of[key].integer;
}

static inline double word_or(const scene *s, ls_key key, double usual) {
    return ls_attrs_omit(&s->node->attrs, key) ? usual : s->node->attrs.of[key].word;
}

/* The node's `axis` in its first parent, counted from the front. The default is the last. */
static inline int own_axis(const scene *s) {
    int64_t axis = ls_attrs_omit(&s->node->attrs, LS_KEY_AXIS) ? -1 : integer_at(s, LS_KEY_AXIS);
    return (int)(axis < 0 ? axis + parent_shape(s, 0)->rank : axis);
}

/* The product of the extents from axis `first` on, of a shape that has cells. */
static inline int64_t cells_from(const ls_shape *shape, int first) {
    int64_t count = 1;
    for (int axis = first; axis < shape->rank; axis++)
        count *= shape->extents[axis];
    return count;
}

static inline int64_t coordinate_of(const ls_shape *shape, int64_t cell, int axis) {
    return cell / cells_from(shape, axis + 1) % shape->extents[axis];
}

/* The cell of a parent that broadcasting to `to` puts at `cell`. */
static inline float stretched_cell(const scene *s, size_t i, const ls_shape *to, int64_t cell) {
    const ls_shape *from = parent_shape(s, i);
    int64_t index = 0;
    for (int axis = 0; axis < from->rank; axis++)
        index = index * from->extents[axis] +
                coordinate_of(to, cell, axis + to->rank - from->rank) % from->extents[axis];
    return parent_cells(s, i)[index];
}
