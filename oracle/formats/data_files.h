/* Sources whose data lies in files. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/case/error.h"

/* Maps the files that a case names, which must be inside the folder of `case_path`. Afterwards each
 * is named by its absolute path and an offset, which is how a worker is sent them. */
bool files_resolve(test_case *c, const char *case_path, case_error *error);

/* Makes data of an .npy file, which lives as long as `holder`. */
bool data_of_npy(test_case *holder, const char *where, ls_shape *shape, case_data *data,
                 case_error *error);

/* The same for the bytes of an .npy file, whose cells are copied. */
bool data_copied_from_npy(test_case *holder, const char *bytes, size_t length, ls_shape *shape,
                          case_data *data, case_error *error);

/* Works like case_decode. With `has_files`, the text is that of a case that files_resolve has seen,
 * and its files are mapped again. */
test_case *case_decode_mapped(const char *text, size_t length, bool has_files, case_error *error);

/* Replaces each file by a list of its cells. */
void files_inline(test_case *c);

/* Makes a case fit to be saved at `case_path`, or with NULL to be printed. Its files are inlined if
 * they are small, and otherwise copied to a new .safetensors file beside that path. */
bool files_detach(test_case *c, const char *case_path, case_error *error);
