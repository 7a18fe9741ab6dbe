/* What checking a well-formed case will cost, known before any of its cells are allocated. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/instance.h"
#include "oracle/check/verdict.h"

enum {
    TERMS_FOR_A_CELL = 8, /* of a matmul: so many take about as long as one cell of another op */
};

/* The cells of all its nodes, and a share for the terms of its matmuls. */
double work_of(const instance *built);

/* An upper estimate in bytes. `tested` is NULL if only the reference runs. */
double memory_for(const instance *built, const backend *tested, bool has_contract);

/* Whether `needed` bytes are within `limit`. Sets the verdict if not. */
bool fits_in_memory(const instance *built, double needed, double limit, verdict *v);
