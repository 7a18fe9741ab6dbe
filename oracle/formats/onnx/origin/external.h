/* The external data of a model that a backend is to read. */
#pragma once

#include "oracle/formats/onnx/message.h"

/* Makes each location relative to the root folder, and no longer to that of `file`. Fails on one
 * that an import would refuse. Sets `*has_other_files` if some data lies outside `file` itself. */
bool relocate_external_data(Onnx__ModelProto *model, const char *file, ls_arena *arena,
                            bool *has_other_files, case_error *error);

/* A copy of a relocated model that holds all its data, for the caller to free, or NULL. */
char *inline_external_data(const char *bytes, size_t *length, case_error *error);
