/* Short ways to add a draft. Each returns its id, or -1 after a failure or for a parent of -1. One
 * that would change nothing may return its parent. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

/* Attributes with every optional key left out. */
static inline ls_attrs no_attrs(void) {
    return (ls_attrs){.omitted = ~(ls_key_set)0};
}

static inline void set_value(ls_attrs *attrs, ls_key key, ls_value value) {
    attrs->of[key] = value;
    attrs->omitted &= ~((ls_key_set)1 << key);
}

static inline void set_integer(ls_attrs *attrs, ls_key key, int64_t integer) {
    set_value(attrs, key, (ls_value){.integer = integer});
}

static inline void set_word(ls_attrs *attrs, ls_key key, float word) {
    set_value(attrs, key, (ls_value){.word = word});
}

static inline void set_list(ls_attrs *attrs, ls_key key, ls_list list) {
    set_value(attrs, key, (ls_value){.list = list});
}

/* A flag that is off is left out. */
static inline void set_flag(ls_attrs *attrs, ls_key key, bool is_on) {
    if (is_on)
        set_integer(attrs, key, 1);
}

/* The number of cells on the axes from `first` up to `end`. */
int64_t count_between(const ls_shape *shape, int first, int end);

/* A const with a copy of the cells. */
int64_t emit_const(importer *im, const ls_shape *shape, const float *cells);

/* A const of rank 0. The number is rounded to a float type, and must fit any other. */
int64_t emit_scalar(importer *im, ls_type type, double number);

/* The positions on an axis, as i64s, with `later_axes` axes of extent 1 after it. */
int64_t emit_positions(importer *im, int64_t extent, int later_axes);

int64_t emit_unary(importer *im, ls_op op, int64_t x);
int64_t emit_binary(importer *im, ls_op op, int64_t left, int64_t right);
int64_t emit_where(importer *im, int64_t condition, int64_t chosen, int64_t otherwise);
int64_t emit_not(importer *im, int64_t x);
int64_t emit_and(importer *im, int64_t left, int64_t right);

/* A number of the type of x, and the op on x and such a number. */
int64_t emit_like(importer *im, int64_t x, double number);
int64_t emit_with_number(importer *im, ls_op op, int64_t x, double number);

int64_t emit_as_type(importer *im, int64_t x, ls_type type);

/* A narrow float as F32. */
int64_t emit_widened(importer *im, int64_t x);

/* An op whose one attribute is `axis`. */
int64_t emit_along(importer *im, ls_op op, const int64_t *parents, size_t count, int64_t axis);

/* Reduces the axes from `first` up to `end`. */
int64_t emit_reduction(importer *im, ls_op op, int64_t x, int first, int end, bool keeps);

/* An argmax or an argmin that keeps its axis. */
int64_t emit_location(importer *im, ls_op op, int64_t x, int axis);

int64_t emit_reshape(importer *im, int64_t x, const ls_shape *shape);
int64_t emit_broadcast(importer *im, int64_t x, const ls_shape *shape);

/* Adds an axis of extent 1, which becomes axis `axis`. */
int64_t emit_unsqueeze(importer *im, int64_t x, int axis);

/* A list with a cell for each channel, shaped to broadcast to [batch,channels,...] of that rank. */
int64_t emit_per_channel(importer *im, int64_t x, int rank);

/* `order` has an item for each axis of x. */
int64_t emit_permute(importer *im, int64_t x, const int64_t *order);

int64_t emit_slice(importer *im, int64_t x, int axis, int64_t start, int64_t stop);
int64_t emit_reverse(importer *im, int64_t x, int axis);
int64_t emit_gather(importer *im, int64_t x, int64_t indices, int axis);
int64_t emit_gather_elements(importer *im, int64_t x, int64_t indices, int axis);

/* Pads one axis with a number. */
int64_t emit_pad(importer *im, int64_t x, int axis, int64_t before, int64_t after, double number);

/* A composite whose float parents may differ in type. Its result has the type of the first. */
int64_t emit_mixed(importer *im, ls_op op, int64_t *parents, size_t count, const ls_attrs *attrs);
