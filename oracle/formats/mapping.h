/* Finding and mapping the files that hold a case's or a model's data. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/case/error.h"
#include "oracle/support/files.h"

/* Gives the real path of `location`, which is relative to the folder of the file `owner` and must
 * lie inside it. `kind` is "case" or "model", for the messages. */
bool locate_data(const char *owner, const char *kind, const char *location, path *file,
                 case_error *error);

/* Maps a regular file that is not empty for as long as the case lives, or returns NULL. */
const mapping *case_map(test_case *c, const char *where, case_error *error);

/* Makes data of the packed cells of a shape, which start at a byte of a mapped file. */
bool data_in_mapping(test_case *c, const mapping *file, int64_t offset, const ls_shape *shape,
                     case_data *data, case_error *error);
