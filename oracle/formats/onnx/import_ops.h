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
extern const op_import arithmetic_imports[], shape_imports[];

/* The imports for ops whose first input holds integers. Shape, marked by an `op` of LS_OP_INPUT,
 * applies to any input. */
extern const op_import integer_imports[];

/* For an ONNX op that no list has: the elementwise op whose row names it, or NULL. */
const op_import *elementwise_import(const char *type);
