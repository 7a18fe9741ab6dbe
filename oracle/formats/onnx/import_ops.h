/* Each ONNX op in terms of ours. */
#pragma once

#include "oracle/formats/onnx/operands.h"

typedef struct op_import {
    const char *type;
    ls_op op;
    size_t most_inputs;
    onnx_value (*import)(importer *im,
                         ls_op op); /* yields the first output, and defines any others */
} op_import;

#define ANY_INPUTS SIZE_MAX

/* Each list ends with an entry that has no type. */
extern const op_import arithmetic_imports[], shape_imports[], conversion_imports[];

/* The arithmetic on shapes, which is done at import. */
extern const op_import integer_imports[];

/* Whether the node that is being imported is such arithmetic. `found` is its entry in that list. */
bool computes_at_import(importer *im, const op_import *found);

/* For an ONNX op that no list has: the elementwise op whose row names it, or NULL. */
const op_import *elementwise_import(const char *type);
