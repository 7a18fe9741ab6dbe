/* What a command needs to know of a backend, which it never loads itself. It holds no pointers, so
 * that it can cross between processes. */
#pragma once

#include "oracle/backends/backend.h"

enum {
    MOST_VARIANTS = 8,
};

typedef struct backend_card {
    char name[BACKEND_NAME_BYTES];
    char version[96];
    char contract_name[BACKEND_NAME_BYTES];
    char variants[MOST_VARIANTS + 1][16]; /* those that have names */
    bool takes_layouts, is_foreign;
    support supports; /* if it is */
} backend_card;

/* A bit for each op that it does not take. Those of the sources mean nothing. */
static inline uint64_t ops_lacked_by(const backend_card *card) {
    return card->is_foreign ? ~card->supports.ops : 0;
}

static inline bool op_takes_layouts(const backend_card *card, ls_op op) {
    const support *s = &card->supports;
    return card->takes_layouts && (!s->has_kernels || s->of[op].takes & LS_TAKES_STRIDES);
}

backend_card card_of(const backend *b);
