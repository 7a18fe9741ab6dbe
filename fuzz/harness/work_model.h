/* Foreseeing the work of an example from its sizes. Tracing may run the reference, so it must not
 * be asked about sizes that are far too large. */
#pragma once

#include "fuzz/harness/harness.h"

/* The work of each node is taken to be a product of whole powers of the dims. */
typedef struct work_model {
    size_t dim_count, node_count;
    double base_sizes[CASE_MAX_DIMS];
    double *base_works;
    uint8_t *powers; /* By node, and then by dim. */
} work_model;

/* Learns the powers by changing each dim in turn, from sizes that the reference takes. */
void work_model_fit(work_model *model, harness *h, const int64_t *sizes, bool has_gradients);
void work_model_free(work_model *model);

double foreseen_work(const work_model *model, const int64_t *sizes);
