/* Drawing an op's attributes. */
#pragma once

#include "fuzz/generate/draft.h"

static inline void set_attribute(ls_attrs *attrs, ls_key key, ls_value value) {
    attrs->of[key] = value;
    attrs->omitted &= ~(UINT64_C(1) << key);
}

/* Attributes that suit a first parent of shape `from`, where any do. */
ls_attrs random_attrs(draft *d, ls_op op, const ls_shape *from);
