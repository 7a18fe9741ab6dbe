/* The state that the search, the reducer and the diagnosis of one function share. Nothing in this
 * folder exits, prints or handles a signal, so it can run inside the user's own process. Call it
 * through run_recoverably, and from one thread at a time. */
#pragma once

#include "fuzz/harness/index_uses.h"
#include "fuzz/harness/subject.h"
#include "oracle/contract/contract.h"

enum {
    TRACKED_VALUES = 4096,
};

typedef struct harness_terms {
    contract liberties;
    bool has_screen; /* Whether the contract is wide enough for large examples to be screened. */
    bool has_gradients;
    unsigned excluded; /* The hazards that no example has. */
    uint64_t seed;
    double seconds;
    double max_memory; /* bytes */
} harness_terms;

/* The reference at one choice of sizes. */
typedef struct sized_graph {
    int64_t sizes[CASE_MAX_DIMS];
    bool has_gradients;
    test_case *c; /* NULL if the reference does not take these sizes. */
    double work;
    double *node_works; /* Those of the nodes that have any, steps included. An input counts for
                           more here. */
    size_t node_count;
    index_use *index_uses; /* by node id */
} sized_graph;

typedef struct harness {
    const subject *tested;
    const harness_terms *terms;
    sized_graph graph;
    bool has_graph;
    /* For each dim, a bit for each of its first values, which is set once the candidate has had it.
     */
    uint64_t called_with[CASE_MAX_DIMS][TRACKED_VALUES / 64];
    double opening_work;    /* That of the first example, which is as small as any. */
    double warming_seconds; /* Spent on tracing and on compiling. */
    /* Once the spread has shown a failure, it judges every example. Otherwise a variant, or the
     * same example again, could pass for having been judged less sharply. */
    bool needs_spread;
    bool is_stopped; /* By the caller, or else by `trouble`. */
    char trouble[MESSAGE_BYTES];
} harness;

void harness_close(harness *h);

void note_call(harness *h, const int64_t *sizes);

/* The index of the least value of a dim that the candidate has never had, or -1. */
int64_t first_unseen(const harness *h, size_t dim);

/* Returns NULL if the reference does not take the sizes, or the harness has stopped. The result
 * lasts until other sizes are asked for. */
const sized_graph *graph_at(harness *h, const int64_t *sizes, bool has_gradients);

/* An example for the graph, whose cells are yet to be set. */
example *example_for(const sized_graph *graph);
