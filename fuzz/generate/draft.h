/* A case under construction. It stays well-formed and within a budget of work, by turning away any
 * node that would spoil either. Running out of memory here aborts. */
#pragma once

#include "fuzz/generate/random.h"
#include "oracle/backends/support.h"
#include "oracle/case/case.h"

enum {
    DRAFT_MOST_NODES = 40,
    DRAFT_MOST_CELLS = 1 << 19, /* in all nodes together, at the largest budget */
    LARGE_MOST_CELLS = 1 << 22, /* about, in one node of a large case */
    DRAFT_MOST_RUNS = 3,
    DRAFT_SLOW_RUNS = 12, /* for a backend that is slow to lower a graph */
    DRAFT_MOST_THREADS = 9,
};

typedef struct draft draft;

/* What a fuzz target wants of its cases. */
typedef struct profile {
    bool (*allows)(ls_op op); /* asked of ops with parents only */
    uint64_t excluded;        /* a bit for each op that the user does not want */
    int most_ops;
    int special_percent;     /* of the drawn words */
    int cancelling_percent;  /* of the sources: those that are hard to sum */
    int exact_percent;       /* of the cases */
    int setup_percent;       /* the chance of each `setup` key */
    int spoiled_percent;     /* of the cases */
    void (*start)(draft *d); /* adds the nodes of a fresh case */

    const support *supports;   /* of a foreign backend, or NULL */
    const char *template_text; /* of the one graph to make, or NULL */
    uint64_t shunned; /* a bit for each op that has failed so often that it would hide the others */
    float least_value, most_value; /* of the inputs, unless both are 0 */
    uint64_t favoured;             /* a bit for each op that has not been judged yet */
    double large_work; /* if not 0, each case has nearly this much work, as `work_of` counts it */
} profile;

static inline bool is_for_slow_backend(const profile *wanted) {
    return wanted->supports && wanted->supports->is_slow;
}

static inline bool profile_allows(const profile *wanted, ls_op op) {
    return wanted->allows(op) && !(wanted->excluded >> op & 1);
}

struct draft {
    dice *dice;
    const profile *profile;
    test_case *c;
    ls_shape shapes[DRAFT_MOST_NODES];
    bool is_output[DRAFT_MOST_NODES];
    int64_t tensor_cells; /* the most that one node may have */
    double matmul_terms;  /* of all its matmuls together */
    bool has_backend_op;  /* one that the backend runs itself */
    bool is_exact;        /* its data is such that sums are exact in any order */
    float recent[4];      /* words drawn lately */
};

/* The most cells for one tensor: usually a few hundred, and now and then past the fork size. */
int64_t random_budget(dice *d);

/* The caller frees `c`. */
draft draft_start(dice *d, const profile *wanted, int64_t tensor_cells);

/* Returns the new node's id, or -1. The node's lists must outlive the draft. */
int64_t draft_add(draft *d, const case_node *node);

int draft_op_count(const draft *d);
int64_t draft_cells(const draft *d);
double draft_work(const draft *d);

/* Zeroed memory, and copies, that live as long as the draft. */
void *draft_new(draft *d, size_t count, size_t size);
ls_list draft_list(draft *d, const int64_t *items, size_t length);
ls_list draft_extents(draft *d, const ls_shape *shape);

/* Names the nodes, declares each op's shape and lists the outputs: those marked, and nearly every
 * op that nothing reads. */
void draft_seal(draft *d);
