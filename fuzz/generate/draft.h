/* A case under construction. It stays well-formed and within a budget of work, by turning away any
 * node that would spoil either. */
#pragma once

#include "fuzz/generate/random.h"
#include "oracle/backends/support.h"
#include "oracle/case/case.h"

enum {
    MOST_INPUT_BYTES = 8192, /* The longest text of a generated case. */
    DRAFT_MOST_NODES = TEMPLATE_MOST_NODES,
    DRAFT_MOST_CELLS = 1 << 19, /* The most cells in all nodes together, at the largest budget. */
    LARGE_MOST_CELLS = 1 << 22, /* About the most cells in one node of a large case. */
    DRAFT_MOST_RUNS = 3,
    DRAFT_MOST_THREADS = 9,
};

typedef struct draft draft;

/* What a fuzz target wants of its cases. */
typedef struct profile {
    bool (*allows)(ls_op op);   /* Whether an op may be used. It is not asked about sources. */
    bool (*is_about)(ls_op op); /* Unless this is NULL, the other ops only come with these. */
    op_set excluded;            /* The ops that the user does not want. */
    ls_type_set excluded_types; /* Nor these types, but as a condition, a mask or indices. */
    int most_ops;
    int layer_percent;       /* The share of the cases that may have layers (see layer.h). */
    int special_percent;     /* The share of the drawn words that are special. */
    int cancelling_percent;  /* The share of the sources that are hard to sum. */
    int exact_percent;       /* The share of the cases whose sums are exact in any order. */
    int setup_percent;       /* the chance of each `setup` key */
    int spoiled_percent;     /* The share of the cases that are made ill-formed. */
    bool makes_motifs;       /* `start` adds motifs (see motifs.h), and most cases are fresh. */
    void (*start)(draft *d); /* adds the nodes of a fresh case */

    const support *supports;               /* What a foreign backend supports, or NULL. */
    const char *template_text;             /* The one graph to make, or NULL. */
    float least_value, most_value;         /* The range of the inputs, unless both are 0. */
    unsigned excluded_data;                /* As in check_terms. */
    const struct trigger_counts *triggers; /* What has failed so far, or NULL. */
    op_set favoured;                       /* The ops that have not been judged yet. */
    ls_type_set favoured_types;            /* The same for types. */
    bool needs_gradients;                  /* Every case has some. */
    struct motif_turns *turns;             /* How far the plan of motifs has got, or NULL. */
    const struct model *model;             /* The only graph to cut motifs from, or NULL. */
    double large_work; /* if not 0, each case has nearly this much work, as `work_of` counts it */
} profile;

static inline bool profile_allows(const profile *wanted, ls_op op) {
    return wanted->allows(op) && !ops_have(wanted->excluded, op);
}

struct draft {
    dice *dice;
    const profile *profile;
    test_case *c;
    ls_shape shapes[DRAFT_MOST_NODES];
    bool is_output[DRAFT_MOST_NODES];
    /* A source's data suits its readers already, so it is changed only where it must be. */
    bool keeps_data[DRAFT_MOST_NODES];
    ls_type type;         /* The main type: that of a new source which no op has a say in. */
    int64_t tensor_cells; /* The most cells that one node may have. */
    double matmul_terms;  /* The terms of all its matmuls together. */
    double step_cells;    /* The cells of the steps that its layers expand to. */
    bool has_layers;      /* Without this, a layer is rarely drawn. */
    bool has_backend_op;  /* Some op is one that the backend runs itself. */
    bool has_gradient;
    bool is_exact;   /* its data is such that sums are exact in any order */
    float recent[4]; /* words drawn lately */
    ls_type recent_types[4];
};

static inline bool is_large(const draft *d) {
    return d->profile->large_work > 0;
}

/* A draft's state, to go back to if the nodes that are added next lead nowhere. */
typedef struct draft_mark {
    size_t node_count;
    double matmul_terms, step_cells;
    bool has_backend_op;
} draft_mark;

static inline draft_mark draft_mark_of(const draft *d) {
    return (draft_mark){d->c->node_count, d->matmul_terms, d->step_cells, d->has_backend_op};
}

static inline void draft_go_back(draft *d, draft_mark mark) {
    d->c->node_count = mark.node_count;
    d->matmul_terms = mark.matmul_terms;
    d->step_cells = mark.step_cells;
    d->has_backend_op = mark.has_backend_op;
}

/* Whether a node is a source whose data the generator draws. A template's consts are its own. */
static inline bool has_free_data(const draft *d, const case_node *node) {
    return ls_op_is_bound(node->op) || (node->op == LS_OP_CONST && !d->profile->template_text);
}

/* The most cells for one tensor: usually a few hundred, and now and then past the fork size. */
int64_t random_budget(dice *d);

/* Starts an empty draft. The caller frees the draft's case, `c`. */
draft draft_start(dice *d, const profile *wanted, int64_t tensor_cells);

/* Returns the new node's id, or -1. The node's lists must outlive the draft. */
int64_t draft_add(draft *d, const case_node *node);

/* Whether the profile allows the op, and the draft can have one more. */
bool draft_has_room_for(const draft *d, ls_op op);

/* About how many terms the matmuls of one more node may have. */
int64_t draft_spare_terms(const draft *d);

/* Whether node `id` has this parent. */
static inline bool draft_reads(const draft *d, int64_t id, int64_t parent) {
    return node_reads(&d->c->nodes[id], parent);
}

int draft_op_count(const draft *d);
int64_t draft_cells(const draft *d);
double draft_work(const draft *d);

/* These return zeroed memory, or a copy of a list, that lives as long as the draft. */
void *draft_new(draft *d, size_t count, size_t size);
ls_list draft_list(draft *d, const int64_t *items, size_t length);
ls_list draft_extents(draft *d, const ls_shape *shape);

/* Gives a node copies of the lists among its attributes, which live as long as the draft. */
void draft_own_attrs(draft *d, case_node *node);

/* Names the nodes, declares each op's shape and lists the outputs: those marked, and nearly every
 * op that nothing reads. */
void draft_seal(draft *d);
