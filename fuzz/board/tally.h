/* What a campaign has looked at, and how sharply. All lanes add to it. */
#pragma once

#include "oracle/backends/card.h"
#include "oracle/check/declines.h"

enum {
    TALLY_OFTEN = 1000,       /* where the counts stop, so that the lanes mostly only read them */
    MANY_CELLS = 1 << 14,     /* for a rank to count */
    RESOLUTION_BINS = 4 * 48, /* a quarter of a binade each */
};

/* How the operands of a node lay in memory. */
typedef enum layout_kind {
    KIND_CONTIGUOUS,
    KIND_TRANSPOSED, /* the last two axes */
    KIND_CHANNELS_LAST,
    KIND_PERMUTED, /* in any other order */
    KIND_PADDED,
    KIND_STEPPED,
    KIND_MIXED, /* two operands of one node lay in different ways */
    LAYOUT_KINDS,
} layout_kind;

/* The greatest sizes, among a node's operands and its result. */
typedef enum size_kind {
    SIZE_CELLS,
    SIZE_EXTENT,
    SIZE_ALL_EXTENTS, /* the least extent of a tensor of rank 2 or more; of a matmul, of M, N and K
                       */
    SIZE_RANK,        /* of a tensor with MANY_CELLS */
    SIZE_KINDS,
} size_kind;

/* Their keys in campaign.json. */
extern const char *const layout_kind_names[LAYOUT_KINDS];
extern const char *const size_kind_names[SIZE_KINDS];

typedef struct op_tally {
    int64_t tried, judged;         /* cases */
    int64_t sizes[SIZE_KINDS];     /* in the judged cases */
    int64_t layouts[LAYOUT_KINDS]; /* and their nodes, by their input and params */
} op_tally;

typedef struct campaign_tally {
    op_tally ops[LS_OP_TOTAL];
    decline_table declines;
    uint64_t resolutions[RESOLUTION_BINS]; /* of the agreeing cases */
} campaign_tally;

/* A bit for each kind that applies to a source. */
unsigned layout_kinds_of(const test_case *c, const case_node *source);

void tally_case(campaign_tally *tally, const backend_card *card, const test_case *c,
                const verdict *v);

/* The resolution that half of the agreeing cases had or bettered. */
double tally_median_resolution(const campaign_tally *tally);
