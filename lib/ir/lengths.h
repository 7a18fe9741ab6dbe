/* Checking an attribute that lists numbers of cells, such as `stride` or `pads`. */
#pragma once

#include "lib/ir/key.h"

/* The most that a stride, a dilation or the padding of a window may be. */
#define LS_MOST_STRIDE (INT64_C(1) << 20)

/* Checks that the list is left out, or has `count` items from `least` to `most`. */
ls_status ls_check_lengths(const ls_attrs *attrs, ls_key key, int count, int64_t least,
                           int64_t most, ls_error *error);
