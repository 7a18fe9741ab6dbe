/* ONNX's test folders: a model.onnx, and beside it folders named test_data_set_* that hold
 * input_N.pb and output_N.pb. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/case/error.h"
#include "oracle/support/files.h"

bool is_data_set(const char *where);

/* Counts the data sets in a test folder, and returns 0 for any other path. Unless `one` is NULL,
 * `*one` becomes the path of one of them. */
size_t count_data_sets(const char *where, path *one);

static inline bool is_test_folder(const char *where) {
    return count_data_sets(where, NULL) > 0;
}

/* Whether `got` is near enough to a recorded cell for ONNX's own test runner. An integer must be
 * equal. */
bool is_within_onnx_tolerance(ls_type type, float recorded, float got);

/* Whether the data set records this output. */
bool data_set_has_output(const char *data_set, size_t output);

/* Returns the recorded output for the caller to free, or NULL on failure. */
ls_tensor *data_set_load_output(const char *data_set, size_t output, case_error *error);

/* `role` is "input" or "output". On failure errno says why. */
bool data_set_save(const char *data_set, const char *role, size_t number, const char *name,
                   const ls_tensor *tensor);
