/* Moving on from what is known to fail. A *trigger* is an op, or a producer and its consumer, in
 * one type and spelling and under one condition. The more often one has failed, the less it is
 * drawn. */
#pragma once

#include "fuzz/generate/random.h"
#include "oracle/case/case.h"

/* The most unusual thing that a node depends on. */
typedef enum condition {
    CONDITION_ORDINARY,
    CONDITION_SPECIAL, /* a NaN, an infinity or a subnormal */
    CONDITION_EMPTY,
    CONDITIONS,
} condition;

enum {
    TRIGGER_SLOTS = 1 << 16,
};

typedef struct trigger_counts {
    uint32_t findings[CONDITIONS];
    uint32_t patience; /* After this many failures, a trigger is drawn half as often. */
    bool has_failures;
    uint16_t failures[TRIGGER_SLOTS];
} trigger_counts;

/* The condition of one node or, if `node` is -1, the most unusual of any op's. */
condition condition_of(const test_case *c, int64_t node);

/* Counts a failure of an op node. `producer` is the parent that it takes too, or -1. */
void count_failure(trigger_counts *counts, const test_case *c, int64_t node, int64_t producer,
                   condition needed);

/* Whether so many findings need the condition that another is hardly worth seeking. */
bool is_spent(const trigger_counts *counts, condition which);

/* `counts` may be NULL in both of these. */

/* Draws the NO_ flags of what the next case is to do without. */
unsigned draw_spent_data(const trigger_counts *counts, dice *d);

/* Draws whether a case is worth its time, by that of its triggers which has failed the most. */
bool is_worth_trying(const trigger_counts *counts, const test_case *c, dice *d);
