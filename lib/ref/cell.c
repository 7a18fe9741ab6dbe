#include "lib/ref/cell.h"

#include "lib/tensor/error.h"

#include <inttypes.h>

ls_status ls_ref_outside(const ls_tensor *tensor, int64_t index, ls_error *error) {
    return ls_fail(error, LS_BAD_ARGUMENT, "shape %s has no cell %" PRId64,
                   ls_shape_format(&tensor->shape).text, index);
}
