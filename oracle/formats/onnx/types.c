#include "oracle/formats/onnx/types.h"

#include <inttypes.h>
#include <stdio.h>

/* These are spelled out because the system's onnx.proto may be older than the 8-bit floats. */
static const int numbers[LS_TYPE_TOTAL] = {
    [LS_F32] = 1,  [LS_U8] = 2,   [LS_I8] = 3,    [LS_I32] = 6,     [LS_I64] = 7,
    [LS_BOOL] = 9, [LS_F16] = 10, [LS_BF16] = 16, [LS_F8E4M3] = 17, [LS_F8E5M2] = 19,
};

static const char *const names[] = {
    "undefined",      "float",      "uint8",          "int8",       "uint16",   "int16",
    "int32",          "int64",      "string",         "bool",       "float16",  "double",
    "uint32",         "uint64",     "complex64",      "complex128", "bfloat16", "float8e4m3fn",
    "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4",      "int4",     "float4e2m1",
    "float8e8m0",     "uint2",      "int2",
};

int onnx_number_of_type(ls_type type) {
    return numbers[type];
}

bool onnx_find_type(int64_t number, ls_type *found) {
    FOR_EACH_TYPE (type) {
        if (numbers[type] == number) {
            *found = type;
            return true;
        }
    }
    return false;
}

onnx_type_name onnx_name_of_type(int64_t number) {
    onnx_type_name name;
    if (number >= 0 && number < (int64_t)(sizeof names / sizeof *names))
        snprintf(name.text, sizeof name.text, "%s", names[number]);
    else
        snprintf(name.text, sizeof name.text, "number %" PRId64, number);
    return name;
}
