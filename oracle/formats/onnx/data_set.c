#include "oracle/formats/onnx/data_set.h"

#include "oracle/case/find.h"
#include "oracle/formats/onnx/tensor.h"
#include "oracle/support/status.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "test_data_set_"
#define RELATIVE_TOLERANCE 1e-3
#define ABSOLUTE_TOLERANCE 1e-7

bool is_data_set(const char *where) {
    return strncmp(basename(path_of("%s", where).text), PREFIX, strlen(PREFIX)) == 0 &&
           is_folder(where) && access(path_of("%s/../model.onnx", where).text, F_OK) == 0;
}

size_t count_data_sets(const char *where, path *one) {
    if (access(path_of("%s/model.onnx", where).text, F_OK) != 0)
        return 0;
    size_t count = 0;
    listing list = folder_list(where);
    for (int i = 0; i < list.count; i++) {
        path entry = path_of("%s/%s", where, list.entries[i]->d_name);
        if (is_data_set(entry.text) && count++ == 0 && one)
            *one = entry;
    }
    listing_free(&list);
    return count;
}

bool is_within_onnx_tolerance(float recorded, float got) {
    if (!isfinite(recorded) || !isfinite(got))
        return recorded == got || (isnan(recorded) && isnan(got));
    return fabs((double)got - recorded) <=
           ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * fabsf(recorded);
}

static path file_of(const char *data_set, const char *role, size_t number) {
    return path_of("%s/%s_%zu.pb", data_set, role, number);
}

bool data_set_has_output(const char *data_set, size_t output) {
    return access(file_of(data_set, "output", output).text, F_OK) == 0;
}

ls_tensor *data_set_load_output(const char *data_set, size_t output, case_error *error) {
    ls_arena arena = {0};
    path file = file_of(data_set, "output", output);
    const Onnx__TensorProto *proto = onnx_load_tensor(&arena, file.text, error);
    onnx_tensor read;
    ls_tensor *tensor = NULL;
    if (proto &&
        (proto->data_type == ONNX_FLOAT ||
         case_fail(error, CASE_SYNTAX, "it is not of type float")) &&
        onnx_read_tensor(&(onnx_store){&arena, file.text, CASE_MAX_LISTED}, proto, &read, error)) {
        tensor = required(ls_tensor_allocate(&read.shape, NULL));
        if (tensor->count > 0)
            memcpy(tensor->cells, read.data.words.items, read.data.words.length * sizeof(float));
    } else if (proto) {
        case_error_blame(error, basename(file.text));
    }
    ls_arena_free(&arena);
    return tensor;
}

bool data_set_save(const char *data_set, const char *role, size_t number, const char *name,
                   const ls_tensor *tensor) {
    Onnx__TensorProto proto =
        onnx_tensor_message(name, ONNX_FLOAT, ls_shape_as_list(&tensor->shape), tensor->cells,
                            (size_t)tensor->count * sizeof(float));
    size_t length;
    char *bytes = onnx_pack(&proto.base, &length);
    bool saved = file_save(file_of(data_set, role, number).text, bytes, length, false);
    free(bytes);
    return saved;
}
