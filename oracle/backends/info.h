/* What a command needs to know of a backend, which it never loads itself. It holds no pointers, so
 * that it can cross between processes. */
#pragma once

#include "oracle/backends/backend.h"

enum {
    MOST_VARIANTS = 8,
};

typedef struct backend_info {
    char name[BACKEND_NAME_BYTES];
    char version[96];
    char contract_name[BACKEND_NAME_BYTES];
    char variants[MOST_VARIANTS + 1][16]; /* The variants' names. An empty name ends the list. */
    bool takes_layouts, is_foreign;
    support supports; /* What the backend takes, if it is foreign. */
    char platform[160];
    switch_table switches;
} backend_info;

/* The ops with parents that the backend does not take. */
static inline op_set ops_lacked_by(const backend_info *info) {
    op_set taken = ops_union(info->supports.ops, ops_where(ls_op_is_source));
    return info->is_foreign ? ops_other_than(taken) : NO_OPS;
}

static inline bool op_takes_layouts(const backend_info *info, ls_op op) {
    const support *s = &info->supports;
    return info->takes_layouts && (!s->has_kernels || s->of[op].takes & LS_TAKES_STRIDES);
}

backend_info backend_info_of(const backend *b);
