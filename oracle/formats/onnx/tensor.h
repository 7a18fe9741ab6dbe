/* The cells of a TensorProto, wherever it keeps them. */
#pragma once

#include "oracle/formats/onnx/message.h"
#include "oracle/formats/onnx/types.h"

enum {
    ONNX_MOST_COPIED_CELLS = 1024, /* A larger tensor stays in its file. */
};

/* Where tensors' cells go, and how many more there may be. */
typedef struct onnx_store {
    ls_arena *arena;
    const char *file; /* The file that holds the tensors, or NULL if none may have external data. */
    int64_t cells_left; /* For those that are copied though their file may be small. */
    test_case *holder;  /* If there is one, it maps large external tensors in place of a copy. */
} onnx_store;

/* Reads a tensor as the data of a source. */
bool onnx_read_tensor(onnx_store *store, const Onnx__TensorProto *proto, ls_shape *shape,
                      case_data *data, case_error *error);

/* Reads an int32 or an int64 tensor with all its bits, as shapes and axes need. */
bool onnx_read_integers(onnx_store *store, const Onnx__TensorProto *proto, ls_shape *shape,
                        const int64_t **integers, case_error *error);

/* The message in a .pb file, which lives in `arena`, or NULL. */
const Onnx__TensorProto *onnx_load_tensor(ls_arena *arena, const char *where, case_error *error);

/* A message that borrows its name, its extents and `bytes` of packed cells. */
Onnx__TensorProto onnx_tensor_message(const char *name, ls_type type, ls_list extents,
                                      const void *cells, size_t bytes);

/* Says that a tensor's cells are external data. The message borrows `location`. */
void onnx_make_external(Onnx__TensorProto *proto, ls_arena *arena, const char *location,
                        int64_t offset, int64_t length);
