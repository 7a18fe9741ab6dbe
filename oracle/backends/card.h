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
    bool is_foreign;
    support supports; /* if it is */
} backend_card;

backend_card card_of(const backend *b);
