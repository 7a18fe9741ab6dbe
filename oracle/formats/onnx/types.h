/* ONNX's element types. */
#pragma once

#include "lib/tensor/type.h"

#define ONNX_FLOAT8 (LS_ONLY(LS_F8E4M3) | LS_ONLY(LS_F8E5M2))

/* The type's number in TensorProto.DataType. */
int onnx_number_of_type(ls_type type);

/* Returns false if Lockstep lacks the type with that number. */
bool onnx_find_type(int64_t number, ls_type *found);

typedef struct onnx_type_name {
    char text[32];
} onnx_type_name;

onnx_type_name onnx_name_of_type(int64_t number);

/* Whether shapes and axes may have this type. */
static inline bool onnx_is_index(ls_type type) {
    return type == LS_I32 || type == LS_I64;
}
