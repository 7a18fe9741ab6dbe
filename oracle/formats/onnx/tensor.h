/* The cells of a TensorProto, wherever it keeps them. */
#pragma once

#include "oracle/formats/onnx/message.h"

enum {
    ONNX_MOST_COPIED_CELLS = 1024, /* A larger tensor of floats stays in its file. */
};

/* Where tensors' cells go, and how many more there may be. */
typedef struct onnx_store {
    ls_arena *arena;
    const char *file; /* The file that holds the tensors, or NULL if none may have external data. */
    int64_t cells_left; /* For those that are copied though their file may be small. */
    test_case *holder;  /* If there is one, it maps large external tensors in place of a copy. */
} onnx_store;

typedef struct onnx_tensor {
    ls_shape shape;
    case_data data;   /* of a float tensor */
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

/* Says that a tensor's cells are external data. The message borrows `location`. */
void onnx_make_external(Onnx__TensorProto *proto, ls_arena *arena, const char *location,
                        int64_t offset, int64_t length);
