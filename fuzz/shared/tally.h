/* What a campaign has looked at, and how sharply. All fuzzers add to it. */
#pragma once

#include "oracle/backends/info.h"
#include "oracle/check/declines.h"

enum {
    MANY_CELLS = 1 << 14,     /* A tensor's rank counts only if it has this many cells. */
    RESOLUTION_BINS = 4 * 48, /* Each bin spans a quarter of a binade. */
};

/* How the operands of a node lay in memory. */
typedef enum layout_kind {
    KIND_CONTIGUOUS,
    KIND_TRANSPOSED, /* The last two axes are swapped. */
    KIND_CHANNELS_LAST,
    KIND_PERMUTED, /* The axes are in any other order. */
    KIND_PADDED,
    KIND_STEPPED,
    KIND_MIXED, /* two operands of one node lay in different ways */
    LAYOUT_KINDS,
} layout_kind;

/* The greatest sizes, among a node's operands and its result. */
typedef enum size_kind {
    SIZE_CELLS,
    SIZE_EXTENT,
    /* The least extent of a tensor of rank 2 or more; for a matmul, the least of M, N and K. */
    SIZE_ALL_EXTENTS,
    SIZE_RANK, /* The rank of a tensor with at least MANY_CELLS cells. */
    SIZE_KINDS,
} size_kind;

/* The keys of these kinds in campaign.json. */
extern const char *const layout_kind_names[LAYOUT_KINDS];
extern const char *const size_kind_names[SIZE_KINDS];

typedef struct op_tally {
    int64_t tried, judged;     /* Counts of cases. */
    int64_t sizes[SIZE_KINDS]; /* The greatest sizes in the judged cases. */
    /* Counts of judged nodes, by the layouts of the input and params that they read. */
    int64_t layouts[LAYOUT_KINDS];
    int64_t types[LS_TYPE_TOTAL]; /* Counts of judged nodes that read or were told to give each. */
} op_tally;

typedef struct campaign_tally {
    op_tally ops[LS_OP_TOTAL];
    int64_t tried_types[LS_TYPE_TOTAL]; /* Counts of cases. */
    ls_type_set judged_types;
    decline_table declines;
    uint64_t resolutions[RESOLUTION_BINS]; /* A histogram of the agreeing cases' resolutions. */
} campaign_tally;

/* A bit for each kind that applies to a source. */
unsigned layout_kinds_of(const test_case *c, const case_node *source);

void tally_case(campaign_tally *tally, const backend_info *info, const test_case *c,
                const verdict *v);

/* The resolution that half of the agreeing cases had or bettered. */
double tally_median_resolution(const campaign_tally *tally);
