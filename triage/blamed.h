/* The backend that a failure blames, which under --against may be the second one. */
#pragma once

#include "triage/witness.h"

/* It points into itself, and so must not be copied. */
typedef struct blamed_backend {
    witness alone; /* The same failure, with that backend as the only one. */
    backend_info info;
    check_terms terms;
} blamed_backend;

/* The caller frees the result. Returns NULL after saying on stderr why. */
blamed_backend *blamed_by(const witness *w);
