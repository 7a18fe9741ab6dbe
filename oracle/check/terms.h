/* What a backend is held to. It holds no pointers, so that it can cross between processes. */
#pragma once

#include "oracle/backends/support.h"
#include "oracle/contract/contract.h"

/* Zeroed, they are strict. */
typedef struct check_terms {
    contract liberties;
    char template_text[TEMPLATE_BYTES]; /* if not empty, only its instances are run */
} check_terms;
