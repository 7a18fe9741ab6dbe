/* Checking cells that come from a file, where nothing has kept them within a source's domain. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/case/error.h"

/* Fails on the first packed cell that is an i64 past 32 bits, a bool other than 0 and 1, or outside
 * the range. */
bool check_packed_cells(domain values, const char *bytes, int64_t count, case_error *error);

/* Whether listed or mapped data of shape `found` may be a source's: it has the source's type and
 * extents, and keeps to its domain. `what` names the data in a message, as in "its --input". */
bool check_source_data(const case_node *source, const ls_shape *found, const case_data *data,
                       const char *what, case_error *error);
