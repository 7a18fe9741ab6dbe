#include "oracle/formats/onnx/data_set.h"

#include "oracle/case/find.h"
#include "oracle/case/packed.h"
#include "oracle/formats/onnx/tensor.h"
#include "oracle/support/status.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "test_data_set_"
#define RELATIVE_TOLERANCE 1e-3
#define RELATIVE_TOLERANCE_OF_BF16 0x1p-6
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

bool is_within_onnx_tolerance(ls_type type, float recorded, float got) {
    if (!ls_is_float(type))
        return ls_integer_of(recorded) == ls_integer_of(got);
    if (!isfinite(recorded) || !isfinite(got))
        return recorded == got || (isnan(recorded) && isnan(got));
    double relative = type == LS_BF16 ? RELATIVE_TOLERANCE_OF_BF16 : RELATIVE_TOLERANCE;
    return fabs((double)got - recorded) <= ABSOLUTE_TOLERANCE + relative * fabsf(recorded);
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
    onnx_store store = {&arena, file.text, CASE_MAX_LISTED};
    ls_shape shape;
    case_data data;
    ls_tensor *tensor = NULL;
    if (proto && onnx_read_tensor(&store, proto, &shape, &data, error)) {
        tensor = required(ls_tensor_allocate(&shape, NULL));
        data_fill(&data, (domain){shape.type}, tensor->count, 0, tensor->cells);
    } else if (proto) {
        case_error_blame(error, basename(file.text));
    }
    ls_arena_free(&arena);
    return tensor;
}

bool data_set_save(const char *data_set, const char *role, size_t number, const char *name,
                   const ls_tensor *tensor) {
    ls_type type = tensor->shape.type;
    size_t size = packed_size(type, tensor->count);
    void *packed = required(malloc(size + 1));
    pack_cells(type, tensor->cells, tensor->count, packed);
    Onnx__TensorProto proto =
        onnx_tensor_message(name, type, ls_shape_as_list(&tensor->shape), packed, size);
    size_t length;
    char *bytes = onnx_pack(&proto.base, &length);
    bool saved = file_save(file_of(data_set, role, number).text, bytes, length, false);
    free(bytes);
    free(packed);
    return saved;
}
