/* The type rules. */
#pragma once

#include "lib/ir/infer.h"

/* Sets the type of `result`, whose extents are inferred, or returns the refusal. A composite's
 * result already has the type that its expansion gives. */
ls_status ls_infer_type(const ls_application *application, ls_shape *result, ls_error *error);
