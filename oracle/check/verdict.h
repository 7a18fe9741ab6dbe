/* What came of a case. A verdict holds no pointers, so that it can cross between processes. */
#pragma once

#include "lib/ref/cell.h"
#include "oracle/backends/decline.h"
#include "oracle/case/error.h"
#include "oracle/check/fault.h"
#include "oracle/check/resolution.h"
#include "oracle/contract/contract.h"
#include "oracle/support/status.h"

typedef enum outcome {
    OUTCOME_OK,
    OUTCOME_DIVERGENCE,
    OUTCOME_FAILED_EXPECT,
    OUTCOME_ROUND_TRIP, /* written and read again, the case is another */
    OUTCOME_CRASH,
    OUTCOME_HANG,
    OUTCOME_SYNTAX,
    OUTCOME_REFUSED, /* with no `expect error` */
    OUTCOME_LIMIT,
    OUTCOME_UNREADABLE,
    OUTCOME_NO_WORKER,
    OUTCOME_UNSUPPORTED,
    OUTCOME_DECLINED, /* which is neither a failure nor a pass */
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
    NAME_BYTES = 64, /* longer names, like all text here, are cut short */
};

/* Whose code ran. */
typedef struct actor {
    char backend[NAME_BYTES];
    char variant[NAME_BYTES];
    bool direct;  /* in a direct tensor call, not a graph */
    int stepping; /* as in a probe */
    int fence;
} actor;

typedef struct shown_cell {
    ls_ref_coordinates coordinates;
    float operands[2];
    float wanted, got;
    char allowed[64]; /* under a contract, where that is more than `wanted` */
} shown_cell;

/* The cells in which two values of one shape differ. */
typedef struct cell_table {
    int64_t differing, total;
    uint64_t wanted_hash, got_hash;
    unsigned kinds; /* bit k: some cell has fault k */
    int ulp;        /* the most by which a cell with FAULT_ROUNDING is off */
    int64_t row_length, spot_cells;
    uint8_t map[MAP_SPOTS / 8]; /* bit k: one of the k-th `spot_cells` cells differs */
    int rank, operand_count, shown;
    char operands[2][NAME_BYTES];
    char slots[16];
    shown_cell cells[SHOWN_CELLS];
} cell_table;

/* What a user might change to be rid of a divergence. */
typedef struct advice {
    float input_limit; /* the backend agrees once the inputs are within plus or minus this; or 0 */
    resolution now, excused; /* of the node, under the contract and with the excuse added to it */
} advice;

/* Text fields are empty where they do not apply. */
typedef struct verdict {
    outcome outcome;
    fault fault;
    ls_status refusal; /* the reference's, or LS_OK */
    actor by;
    int64_t run;
    position at;
    int64_t node_id;
    char node[NAME_BYTES];
    char statement[160];
    char message[MESSAGE_BYTES];
    char together[160]; /* the nodes that show a fault only as a group */
    char wrong_on[NAME_BYTES], right_on[NAME_BYTES]; /* variants */
    bool is_of_rival;                                /* with --against, whose failure it is */
    char rival_note[2 * NAME_BYTES];                 /* and what the other does */
    cell_table table;
    contract excuse; /* what else it would take to allow the divergence; strict if nothing would */
    advice advice;

    int64_t judged_cells, unjudged_cells; /* of the outputs, if nothing is wrong */
    double least_error;    /* the resolution of the output that is judged least sharply */
    uint64_t judged_ops;   /* a bit for each op whose result, from the backend, was judged */
    uint64_t declined_ops; /* and for each that the backend itself declined, in any call */
    decline declined;      /* why the case, or a part of it, was declined */
    double longest_call;   /* of the backend, in seconds */
} verdict;

static inline int verdict_status(const verdict *v) {
    return outcome_table[v->outcome].status;
}

/* Whether the check ran into nothing wrong. Only OUTCOME_OK says that it looked. */
static inline bool verdict_is_harmless(const verdict *v) {
    return verdict_status(v) == STATUS_CLEAN || v->outcome == OUTCOME_UNJUDGED;
}

/* Starts the verdict afresh. */
void verdict_set(verdict *v, outcome result, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same, for a function that fails: yields false. */
#define verdict_fail(...) (verdict_set(__VA_ARGS__), false)

static inline bool verdict_out_of_memory(verdict *v) {
    return verdict_fail(v, OUTCOME_LIMIT, "out of memory");
}

/* For a case that is outside what the backend, the template or the user asks for. Yields false. */
bool verdict_leave_out(verdict *v, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The runtime's own words, if it failed with an exception or an error status; otherwise NULL.
 * `report` is a verdict's message, or a report that holds one. */
const char *exception_in(const char *report);

#define EXCEPTION_PREFIX "it fails: "

static inline const char *exception_of(const verdict *v) {
    return v->fault == FAULT_WRONG_REFUSAL ? exception_in(v->message) : NULL;
}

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
