/* What checking a well-formed case will cost, known before any of its cells are allocated. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/instance.h"
#include "oracle/check/verdict.h"

enum {
    TERMS_FOR_A_CELL = 8, /* This many matmul terms take about as long as one cell of another op. */
};

/* Estimates the work as the cells of all nodes, plus a share for the terms of the matmuls. */
double work_of(const instance *built);

/* An upper estimate of the check's memory in bytes. `tested` is NULL if only the reference runs. */
double memory_for(const instance *built, const backend *tested, bool has_contract);

/* Whether `needed` bytes are within `limit`. Sets the verdict if not. */
bool fits_in_memory(const instance *built, double needed, double limit, verdict *v);
