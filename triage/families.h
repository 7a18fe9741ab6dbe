/* The ops that mostly share their code in a runtime, so that one bug may show in each of them. */
#pragma once

#include "oracle/case/case.h"

/* The first op of the family that `op` is in. An op without one stands for itself. */
static inline ls_op family_of(ls_op op) {
    switch (op) {
    case LS_OP_MIN:
        return LS_OP_MAX;
    case LS_OP_REDUCE_MIN:
    case LS_OP_ARGMAX:
    case LS_OP_ARGMIN:
        return LS_OP_REDUCE_MAX;
    case LS_OP_SUM:
    case LS_OP_REDUCE_MEAN:
        return LS_OP_REDUCE_SUM;
    case LS_OP_RMS_NORM:
        return LS_OP_LAYER_NORM;
    case LS_OP_PICK_NEGATED:
    case LS_OP_RELU_BACKWARD:
        return LS_OP_WHERE;
    case LS_OP_COS:
        return LS_OP_SIN;
    default:
        return op;
    }
}
