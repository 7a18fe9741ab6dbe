/* A *layer* is an op whose parents play different parts, such as a weight, a mask or indices, so
 * that its attributes and their shapes must be drawn together. This is what the families of layers,
 * in layer_*.c, have in common. */
#pragma once

#include "fuzz/generate/attributes.h"

/* A node in the making. It starts with its first parent's shape, and no optional attribute. */
typedef struct layer {
    ls_op op;
    ls_attrs attrs;
    size_t parent_count;
    ls_shape shapes[LS_MOST_EXPANDED_PARENTS];
} layer;

typedef struct layer_family {
    /* Draws a first parent of at most about this many cells, such as the op meets in use. */
    ls_shape (*draw_input)(draft *d, ls_op op, int64_t cells);
    /* Draws the attributes, and the other parents' extents. Returns false if the first parent does
     * not suit the op. */
    bool (*draw)(draft *d, layer *l);
    bool reads_images;
} layer_family;

extern const layer_family conv_layers, pool_layers, windows_layers, pad_layers, resize_layers,
    row_norm_layers, channel_norm_layers, attention_layers, rope_layers, loss_layers, lookup_layers,
    update_layers, activation_layers;

static inline void layer_set(layer *l, ls_key key, ls_value value) {
    set_attribute(&l->attrs, key, value);
}

static inline void layer_add_parent(layer *l, ls_shape shape) {
    l->shapes[l->parent_count++] = shape;
}

/* These mostly leave out an optional attribute that has its usual value. */
void layer_set_integer(draft *d, layer *l, ls_key key, int64_t value, int64_t usual);
void layer_set_list(draft *d, layer *l, ls_key key, const int64_t *items, int count, int64_t usual);

/* Sets the flag with this chance, if the op takes it. Returns whether it is set. */
bool layer_draw_flag(draft *d, layer *l, ls_key key, int percent);

/* Draws a divisor of a positive number: mostly neither 1 nor the number, where there is one. */
int64_t random_divisor(dice *d, int64_t number);

/* Draws a number of channels from 1 to `most`: a few, or around the width of a vector or a block.
 */
int64_t random_channels(draft *d, int64_t most);

/* Draws `count` extents whose product is at most about `cells`. */
void random_extents(draft *d, int64_t cells, int64_t *extents, int count);

/* Draws [batch,channels] and then `axes` spatial axes. */
ls_shape image_shape(draft *d, int axes, int64_t cells);

/* The same with 1 to 3 spatial axes, as a family's `draw_input`. */
ls_shape any_image_shape(draft *d, ls_op op, int64_t cells);

/* Draws a shape that has an axis, as a family's `draw_input`. */
ls_shape any_rows_shape(draft *d, ls_op op, int64_t cells);

static inline bool is_image(const ls_shape *x) {
    return x->rank > 2 && x->rank <= 2 + LS_MOST_SPATIAL_AXES;
}

/* The nearest number to `value` from 1 to `most`. The lower limit wins. */
static inline int64_t from_one_to(int64_t most, int64_t value) {
    value = value < most ? value : most;
    return value > 1 ? value : 1;
}

/* How many times `part` goes into `whole`, and at least 1. An empty part counts as one cell. */
static inline int64_t room_for(int64_t whole, int64_t part) {
    return from_one_to(whole, whole / (part > 1 ? part : 1));
}
