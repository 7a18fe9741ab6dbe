/* What checking a well-formed case will cost, known before any of its cells are allocated. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/instance.h"
#include "oracle/check/verdict.h"

enum {
    TERMS_FOR_A_CELL = 8, /* This many matmul terms take about as long as one cell of another op. */
};

/* From this much work on, a case is of real size: the reference would take seconds. */
#define REAL_SIZE_WORK 0x1p24

/* Estimates the work as the cells of all nodes, plus a share for the terms of the matmuls. */
double work_of(const instance *built);
double work_of_node(const ls_graph *graph, const ls_node *node);

/* An upper estimate of the check's memory in bytes. `tested` is NULL if only the reference runs. */
double memory_for(const instance *built, const backend *tested, bool has_contract);

/* The same for a check that holds only the tensors that are alive, and a window of nodes. */
double memory_for_a_walk(const instance *built, size_t window);

/* The time that a case gets beyond the default timeout. */
double extra_seconds_for(const instance *built);

/* Whether `needed` bytes are within `limit`. Sets the verdict if not. */
bool fits_in_memory(const instance *built, double needed, double limit, verdict *v);
