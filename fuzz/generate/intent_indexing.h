/* The generator's own shape rules (see intent.h) for windows, pad, gather and scatter. An `axis` is
 * counted from the front. */
#pragma once

#include "oracle/case/case.h"

ls_status intend_windows(const ls_shape *from, const ls_attrs *attrs, ls_shape *result);

/* `value` is NULL if the pad has none. */
ls_status intend_pad(const ls_shape *from, const ls_shape *value, const ls_attrs *attrs,
                     ls_shape *result);

ls_status intend_gather(const ls_shape *from, const ls_shape *indices, int axis, bool by_element,
                        ls_shape *result);
ls_status intend_scatter(const ls_shape *into, const ls_shape *indices, const ls_shape *updates,
                         int axis, ls_shape *result);
