/* The spread: how far honest rounding carries through a whole graph. The graph is run several more
 * times, with each node's result moved at random by its noise. Unlike an interval, the scatter of
 * the outputs follows the graph's real sensitivities, but it is an estimate and no proof. */
#pragma once

#include "oracle/case/instance.h"
#include "oracle/contract/allowed.h"

enum {
    NOISY_RUNS = 8,
    SPREAD_LIMIT = 16, /* A cell may be this many spreads from the reference's. */
};

typedef struct spread_job {
    const instance *built; /* It must be well-formed, but need not be loaded. */
    int64_t run;
    const contract *terms; /* With NULL there is no noise, and only the values mean anything. */
    double *done;          /* Is kept at the share of the nodes that are done, unless it is NULL. */
    uint64_t draw;         /* Each draw has noise of its own. */
} spread_job;

/* Gives each output its value and its spread, in two arrays by index that start as NULLs. A spread
 * is not finite where nothing can be said. Only the tensors that are alive are held. Fails as
 * sampled_value does. The caller frees the tensors either way. */
bool spread_of_outputs(const spread_job *job, ls_tensor **values, ls_tensor **spreads,
                       ls_error *error);

/* Narrows a set to the words that are within the limit of a cell's spread. */
allowed within_spread(ls_type type, allowed set, float cell, float spread);
