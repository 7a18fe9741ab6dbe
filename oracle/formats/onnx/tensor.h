/* The cells of a TensorProto, wherever it keeps them. */
#pragma once

#include "oracle/formats/onnx/message.h"

/* Where tensors' cells go, and how many more there may be. */
typedef struct onnx_store {
    ls_arena *arena;
    const char *file; /* The file that holds the tensors, or NULL if none may have external data. */
    int64_t cells_left;
} onnx_store;

typedef struct onnx_tensor {
    ls_shape shape;
    word_list words;  /* of a float tensor */
    ls_list integers; /* of an int32 or an int64 one */
} onnx_tensor;

static inline bool onnx_is_integer(int type) {
    return type == ONNX_INT32 || type == ONNX_INT64;
}

/* The tensor's type must be float, int32 or int64. */
bool onnx_read_tensor(onnx_store *store, const Onnx__TensorProto *proto, onnx_tensor *tensor,
                      case_error *error);

/* The message in a .pb file, which lives in `arena`, or NULL. */
const Onnx__TensorProto *onnx_load_tensor(ls_arena *arena, const char *where, case_error *error);

/* A message that borrows its name, its extents and `bytes` of cells. */
Onnx__TensorProto onnx_tensor_message(const char *name, int type, ls_list extents,
                                      const void *cells, size_t bytes);
