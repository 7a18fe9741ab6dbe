/* Each ONNX op in terms of ours. A family of ops has a file, which ends with their rows. */
#pragma once

#include "oracle/formats/onnx/import/emit.h"
#include "oracle/formats/onnx/import/operands.h"

typedef struct op_import {
    const char *type;
    /* Returns the first output. It is called only once every input has been made. */
    int64_t (*import)(importer *im);
    size_t least_inputs, most_inputs;
    /* The names of those that it understands, between spaces. `axes<13` is one that ONNX took away
     * in opset 13. A node with any other is not supported. */
    const char *attributes;
    size_t more_outputs; /* How many it may have after the first. */
    ls_op op;            /* Tells apart the rows that share a function. */
    /* It takes several steps. So narrow floats are widened to F32, and the results are rounded once
     * to the type of the first input. */
    bool widens;
} op_import;

#define ANY_NUMBER SIZE_MAX

/* Each list ends with a row that has no type. */
extern const op_import activation_imports[], arithmetic_imports[], attention_imports[],
    constant_imports[], conversion_imports[], dense_imports[], division_imports[], einsum_imports[],
    indexing_imports[], logic_imports[], loss_imports[], norm_imports[], quantised_imports[],
    rearranging_imports[], recurrent_imports[], reduction_imports[], resize_imports[],
    selection_imports[], shape_imports[], window_imports[];

/* Returns NULL for an op that is not supported. */
const op_import *find_op_import(const char *type);

/* Checks the current node against its row, and fills in `im->outputs`. */
void import_by_row(importer *im, const op_import *row);

/* The row's op, on all the inputs. */
int64_t import_same_op(importer *im);
