#include "oracle/formats/decode.h"

#include "oracle/case/edit.h"
#include "oracle/case/read.h"
#include "oracle/formats/npy.h"
#include "oracle/formats/onnx/import.h"
#include "oracle/support/status.h"

/* A model starts with the tag of its first field, ir_version. */
file_format format_of(const char *bytes, size_t length) {
    if (length > 0 && bytes[0] == '\x08')
        return FORMAT_ONNX;
    return looks_like_npy(bytes, length) ? FORMAT_NPY : FORMAT_CASE;
}

static test_case *case_of_array(ls_tensor *array) {
    if (!array)
        return NULL;
    test_case *c = required(case_new());
    size_t count = (size_t)array->count;
    required(case_add_node(c, &(case_node){.name = "x", .op = LS_OP_INPUT}));
    case_set_source(
        c, 0, &array->shape,
        (case_data){.words = {count, case_keep(c, array->cells, count, sizeof(float))}});
    c->outputs = case_keep_list(c, (ls_list){1, &(int64_t){0}});
    ls_tensor_free(array);
    return c;
}

test_case *case_decode(const char *bytes, size_t length, case_error *error) {
    switch (format_of(bytes, length)) {
    case FORMAT_ONNX:
        return onnx_import(bytes, length, &(onnx_surroundings){0}, error);
    case FORMAT_NPY:
        return case_of_array(npy_read(bytes, length, error));
    default:
        return case_read(bytes, length, error);
    }
}
