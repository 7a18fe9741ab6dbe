/* What came of each node of a graph that was judged node by node. The table holds no pointers, so
 * that it can cross between processes. */
#pragma once

#include "oracle/check/verdict.h"

typedef enum node_state {
    NODE_SOUND,
    NODE_PASSES_ON, /* It is right on its own operands, but they carry a faulty node's error. */
    NODE_UNJUDGED,
    NODE_DOUBTFUL, /* It is right when run alone, but was not among the other nodes. */
    NODE_FAULTY,
    NODE_FAULTY_TOGETHER, /* It ends a group of nodes that goes wrong only as a group. */
    NODE_STATES,
} node_state;

typedef struct node_row {
    char name[MODEL_NAME_BYTES];
    ls_op op;
    char onnx_op[32]; /* The type of the model's own node, if that is what the backend ran. */
    int line;         /* Of the node in the case. */
    node_state state;
    bool is_estimated; /* For a faulty node, the verdict; for any other, what is allowed. */
    float share;       /* The error of the worst cell, as a share of what is allowed. */
    float least_error; /* The node's resolution. */
    /* How far faults have moved the value, over its root mean square. */
    float carried;
} node_row;

enum {
    MOST_NODE_ROWS = 2 * CASE_MAX_NODES,
};

/* The verdict's `model.nodes` says how many rows there are. */
typedef struct node_table {
    node_row rows[MOST_NODE_ROWS];
} node_table;

static inline const char *node_op_name(const node_row *row) {
    return row->onnx_op[0] ? row->onnx_op : ls_ops[row->op].name;
}

static inline bool node_is_faulty(const node_row *row) {
    return row->state == NODE_FAULTY || row->state == NODE_FAULTY_TOGETHER;
}
