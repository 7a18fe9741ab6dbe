/* What came of a case. A verdict holds no pointers, so that it can cross between processes. */
#pragma once

#include "lib/ref/cell.h"
#include "oracle/backends/decline.h"
#include "oracle/case/error.h"
#include "oracle/check/mismatch.h"
#include "oracle/check/resolution.h"
#include "oracle/contract/contract.h"
#include "oracle/support/status.h"

typedef enum outcome {
    OUTCOME_OK,
    OUTCOME_DIVERGENCE,
    OUTCOME_FAILED_EXPECT,
    OUTCOME_ROUND_TRIP, /* The case changes when it is written and read again. */
    OUTCOME_CRASH,
    OUTCOME_HANG,
    OUTCOME_SYNTAX,
    OUTCOME_REFUSED, /* The graph is ill-formed, and the case has no `expect error`. */
    OUTCOME_LIMIT,
    OUTCOME_UNREADABLE,
    OUTCOME_NO_WORKER,
    OUTCOME_UNSUPPORTED,
    OUTCOME_DECLINED, /* A declined case is neither a failure nor a pass. */
    OUTCOME_UNJUDGED, /* nothing is wrong, but the contract allows too much for that to mean much */
    OUTCOME_TOTAL,
} outcome;

typedef struct outcome_info {
    const char *name;
    int status;
} outcome_info;

extern const outcome_info outcome_table[OUTCOME_TOTAL];

enum {
    SHOWN_CELLS = 8,
    MAP_SPOTS = 1024,
    NAME_BYTES = 64,        /* longer names, like all text here, are cut short */
    MODEL_NAME_BYTES = 160, /* An exporter names a node by its whole path among the modules. */
};

/* Whose code ran. */
typedef struct actor {
    char backend[NAME_BYTES];
    char variant[NAME_BYTES];
    bool direct;  /* in a direct tensor call, not a graph */
    int stepping; /* As in call_mode. */
    int fence;
    bool is_on_piece; /* It was given some of the case's nodes, and not its whole graph. */
} actor;

typedef struct shown_cell {
    ls_ref_coordinates coordinates;
    float operands[LS_MOST_ELEMENTWISE_PARENTS];
    float wanted, got;
    char allowed[64]; /* The allowed words as text, if a contract allows more than `wanted`. */
    bool allows_nan;
} shown_cell;

/* The cells in which two values of one shape differ. */
typedef struct cell_table {
    int64_t differing, total;
    uint64_t wanted_hash, got_hash;
    unsigned kinds; /* Bit k is set if some cell has mismatch k. */
    int ulp;        /* the most by which a cell with MISMATCH_ROUNDING is off */
    int64_t row_length, spot_cells;
    /* Bit k is set if a cell differs in the k-th run of `spot_cells` cells. */
    uint8_t map[MAP_SPOTS / 8];
    int rank, operand_count, shown;
    ls_type type, operand_types[LS_MOST_ELEMENTWISE_PARENTS];
    char operands[LS_MOST_ELEMENTWISE_PARENTS][NAME_BYTES];
    char slots[16];
    shown_cell cells[SHOWN_CELLS];
} cell_table;

/* What a user might change to be rid of a divergence. */
typedef struct advice {
    float input_limit; /* the backend agrees once the inputs are within plus or minus this; or 0 */
    /* The node's resolution under the contract, and with the excuse added. */
    resolution now, excused;
} advice;

/* How far the check went beyond intervals through the whole graph. */
typedef struct model_summary {
    int64_t nodes, windows;     /* How many of each were judged on their own. */
    int64_t faulty, passing_on; /* Counts of nodes. */
    int64_t refused_pieces;     /* The backend declined these, or raised an exception. */
    char why_refused[160];      /* Its words about the first. */
    bool was_needed;            /* The intervals alone did not find the divergence. */
    bool has_spread;            /* The whole graph was judged by its spread. */
    float share;                /* Then: its worst cell's error, as a share of what is allowed. */
    /* Where to look for a divergence: the first node of its group, or a node that went wrong only
     * among the others. */
    char suspect[NAME_BYTES];
} model_summary;

/* Text fields are empty where they do not apply. */
typedef struct verdict {
    outcome outcome;
    mismatch mismatch;
    ls_status refusal; /* The error with which the reference refuses the graph, or LS_OK. */
    actor by;
    int64_t run;
    position at;
    int64_t node_id;
    char node[NAME_BYTES];
    char model_node[MODEL_NAME_BYTES]; /* The node of an ONNX model that it is a step of. */
    char statement[160];
    char message[MESSAGE_BYTES];
    char together[160];                              /* The nodes that diverge only as a group. */
    char wrong_on[NAME_BYTES], right_on[NAME_BYTES]; /* Lists of variant names. */
    bool is_of_rival;                /* The failure is that of the --against backend. */
    char rival_note[2 * NAME_BYTES]; /* What the other backend does with the case. */
    cell_table table;
    bool is_estimated; /* The outcome rests on the spread, and is no proof. */
    model_summary model;
    /* The further liberties that would allow the divergence; strict if none would. */
    contract excuse;
    advice advice;

    int64_t judged_cells, unjudged_cells; /* The counts of output cells, if nothing is wrong. */
    double least_error;  /* the resolution of the output that is judged least sharply */
    op_set judged_ops;   /* The ops whose result, from the backend, was judged. */
    op_set declined_ops; /* The ops that the backend itself declined, in any call. */
    decline declined;    /* why the case, or a part of it, was declined */
    double longest_call; /* The backend's longest call, in seconds. */
} verdict;

static inline int verdict_status(const verdict *v) {
    return outcome_table[v->outcome].status;
}

/* Whether the check found nothing wrong. Only OUTCOME_OK says that the results were judged. */
static inline bool verdict_is_harmless(const verdict *v) {
    return verdict_status(v) == STATUS_CLEAN || v->outcome == OUTCOME_UNJUDGED;
}

/* Starts the verdict afresh. */
void verdict_set(verdict *v, outcome result, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Calls verdict_set and yields false, for a function that fails. */
#define verdict_fail(...) (verdict_set(__VA_ARGS__), false)

static inline bool verdict_out_of_memory(verdict *v) {
    return verdict_fail(v, OUTCOME_LIMIT, "out of memory");
}

/* Declines a case that is outside what the backend, the template or the user allows. Returns
 * false. */
bool verdict_leave_out(verdict *v, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The runtime's own words, if it failed with an exception or an error status; otherwise NULL.
 * `report` is a verdict's message, or a report that holds one. */
const char *exception_in(const char *report);

#define EXCEPTION_PREFIX "it fails: "

static inline const char *exception_of(const verdict *v) {
    return v->mismatch == MISMATCH_REFUSAL ? exception_in(v->message) : NULL;
}

/* Returns 0 unless `v` fails as `old` did. Otherwise returns a bit for each mismatch in its cells,
 * or 1 if the failure is not about cells. Crashes are not told apart. */
unsigned verdict_likeness(const verdict *old, const verdict *v);

typedef struct kind_text {
    char text[48];
} kind_text;

/* A finding's kind in words, such as "NaN lost" or "off by 1 ulp". */
kind_text verdict_kind(const verdict *v);

void verdict_from_case_error(verdict *v, const case_error *error);

/* Points the verdict at a node's statement. */
void verdict_blame(verdict *v, const test_case *c, int64_t node);

/* For a verdict on a rewritten form of `c`: moves it to where its node stands in `c`, if anywhere.
 */
void verdict_relocate(verdict *v, const test_case *c);

/* Appends to a space-separated list, which ends with "..." once it is full. */
void append_name(char *list, size_t size, const char *name);
