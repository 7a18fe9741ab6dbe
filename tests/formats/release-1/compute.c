#include "compute.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct position {
    int64_t at[8];
} position;

static position position_of(const DLTensor *tensor, int64_t index) {
    position p = {0};
    for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
        p.at[axis] = index % tensor->shape[axis];
        index /= tensor->shape[axis];
    }
    return p;
}

/* The position has `rank` axes, to which the tensor is broadcast. */
static float cell_at(const DLTensor *tensor, position p, int rank) {
    const float *cell = tensor->data;
    for (int axis = 0; axis < tensor->ndim; axis++)
        if (tensor->shape[axis] > 1)
            cell += p.at[axis + rank - tensor->ndim] * tensor->strides[axis];
    return *cell;
}

static float greatest_term(const ls_plugin_node *node, const DLTensor *x, position result) {
    position p = {0};
    int64_t terms = 1;
    for (int axis = 0, reduced = 0; axis < x->ndim; axis++)
        if (reduced < node->axis_count && node->axes[reduced] == axis) {
            terms = (int64_t)((uint64_t)terms * (uint64_t)x->shape[axis]);
            reduced++;
        } else {
            p.at[axis] = result.at[node->keep ? axis : axis - reduced];
        }
    float greatest = -INFINITY;
    for (int64_t term = 0; term < terms; term++) {
        int64_t rest = term;
        for (int i = 0; i < node->axis_count; i++) {
            p.at[node->axes[i]] = rest % x->shape[node->axes[i]];
            rest /= x->shape[node->axes[i]];
        }
        float cell = cell_at(x, p, x->ndim);
        if (isnan(cell) || cell > greatest)
            greatest = cell;
    }
    return greatest;
}

static float result_at(const ls_plugin_node *node, const DLTensor *parents, position p) {
    int rank = node->result.ndim;
    position source = p;
    switch (node->op) {
    case LS_OP_NEG:
        return -cell_at(parents, p, rank);
    case LS_OP_MUL:
        return cell_at(parents, p, rank) * cell_at(parents + 1, p, rank);
    case LS_OP_MSE_GRAD:
        return node->scale * cell_at(parents + 1, p, rank) * cell_at(parents, p, rank);
    case LS_OP_SOFTMAX_GRAD: {
        float share = -(cell_at(parents, p, rank) / node->count);
        float weight = (float)exp((double)cell_at(parents + 1, p, rank));
        return -(weight * (node->single ? share : share + 0.0F));
    }
    case LS_OP_DESCEND:
        return cell_at(parents, p, rank) - node->lr * cell_at(parents + 1, p, rank);
    case LS_OP_SWAP:
    case LS_OP_PERMUTE:
        for (int axis = 0; axis < node->axis_count; axis++)
            source.at[node->axes[axis]] = p.at[axis];
        return cell_at(parents, source, rank);
    case LS_OP_CONCAT:
        for (; source.at[node->axis] >= parents->shape[node->axis]; parents++)
            source.at[node->axis] -= parents->shape[node->axis];
        return cell_at(parents, source, rank);
    case LS_OP_REDUCE_MAX:
        return greatest_term(node, parents, p);
    case LS_OP_SLICE:
        source.at[node->axis] = node->start + p.at[node->axis] * node->step;
        return cell_at(parents, source, rank);
    default:
        fprintf(stderr, "The plugin did not declare op %d\n", node->op);
        abort();
    }
}

void compute(const ls_plugin_node *node, const DLTensor *parents, float *cells) {
    for (int64_t i = 0; i < ls_plugin_count(&node->result); i++)
        cells[i] = result_at(node, parents, position_of(&node->result, i));
}
