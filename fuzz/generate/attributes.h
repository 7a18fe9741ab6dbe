/* Drawing an op's attributes. */
#pragma once

#include "fuzz/generate/draft.h"

/* Attributes that suit a first parent of shape `from`, where any do. */
ls_attrs random_attrs(draft *d, ls_op op, const ls_shape *from);
