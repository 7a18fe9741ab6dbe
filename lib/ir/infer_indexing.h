/* The shape rules of windows, pad, gather and scatter. */
#pragma once

#include "lib/ir/infer.h"

ls_status ls_infer_windows(const ls_shape *from, const ls_attrs *attrs, ls_shape *result,
                           ls_error *error);
ls_status ls_infer_pad(const ls_application *application, ls_shape *result, ls_error *error);

/* For a gather or a scatter along an axis that its first parent has, counted from the front. */
ls_status ls_infer_indexed(const ls_application *application, int axis, ls_shape *result,
                           ls_error *error);
