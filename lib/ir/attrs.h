/* An op's attributes, by key. Only the keys that the op takes mean anything. */
#pragma once

#include "lib/ir/op.h"
#include "lib/tensor/shape.h"

typedef union ls_value {
    ls_list list; /* borrowed */
    int64_t integer;
    float word;
} ls_value;

typedef struct ls_attrs {
    ls_value of[LS_KEY_TOTAL];
    unsigned omitted; /* bit k: the optional key k is left out, and its value is all zeros */
} ls_attrs;

/* For a key that the op takes. */
static inline bool ls_attrs_omit(const ls_attrs *attrs, ls_key key) {
    return attrs->omitted >> key & 1U;
}

static inline bool ls_attrs_hold(const ls_attrs *attrs, ls_op op, ls_key key) {
    return ls_op_takes(op, key) && !ls_attrs_omit(attrs, key);
}

/* Leaves out a key. */
static inline void ls_attrs_drop(ls_attrs *attrs, ls_key key) {
    attrs->of[key] = (ls_value){{0}};
    attrs->omitted |= 1U << key;
}

/* Checks the op and the attributes that a caller of the public API gave, and files them by key.
 * Sources are refused: they have entry points of their own. */
ls_status ls_attrs_unpack(ls_attrs *attrs, ls_op op, const ls_attr *given, size_t count,
                          ls_error *error);

/* The reverse. Returns how many entries of `packed` it filled. */
size_t ls_attrs_pack(const ls_attrs *attrs, ls_op op, ls_attr packed[LS_KEY_TOTAL]);
