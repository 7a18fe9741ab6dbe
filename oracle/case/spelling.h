/* The forms in which a front end may be given a node, as `as=WORD`. None changes a result, and one
 * that a backend lacks, or that does not fit its node, is ignored. docs/cases.md lists them. */
#pragma once

#include "oracle/case/case.h"

/* ROW(ID, word, a plainer spelling). The words are part of stored cases and signatures. */
#define EACH_SPELLING(ROW)                                                                         \
    ROW(FLOAT, float, PLAIN)                                                                       \
    ROW(INT, int, FLOAT)                                                                           \
    ROW(TENSOR, tensor, PLAIN)                                                                     \
    ROW(INLINE, inline, TENSOR)                                                                    \
    ROW(FULL, full, INLINE)                                                                        \
    ROW(FUNCTION, function, PLAIN)                                                                 \
    ROW(METHOD, method, FUNCTION)                                                                  \
    ROW(OPERATOR, operator, FUNCTION)                                                              \
    ROW(LAX, lax, PLAIN)                                                                           \
    ROW(OUT, out, FUNCTION)                                                                        \
    ROW(IN_PLACE, in_place, METHOD)                                                                \
    ROW(AUGMENTED, augmented, IN_PLACE)                                                            \
    ROW(FOREACH, foreach, FUNCTION)                                                                \
    ROW(FOREACH_IN_PLACE, foreach_in_place, FOREACH)                                               \
    ROW(CLONE, clone, PLAIN)                                                                       \
    ROW(CONTIGUOUS, contiguous, CLONE)                                                             \
    ROW(MIRRORED, mirrored, PLAIN)                                                                 \
    ROW(CLAMP, clamp, PLAIN)                                                                       \
    ROW(RECIPROCAL, reciprocal, PLAIN)                                                             \
    ROW(SQUARE, square, PLAIN)                                                                     \
    ROW(SUM, sum, PLAIN)                                                                           \
    ROW(MASKED_FILL, masked_fill, PLAIN)                                                           \
    ROW(LIKE, like, PLAIN)                                                                         \
    ROW(MM, mm, PLAIN)                                                                             \
    ROW(GEMM, gemm, MM)                                                                            \
    ROW(LINEAR, linear, MM)                                                                        \
    ROW(EINSUM, einsum, MM)                                                                        \
    ROW(TRANSPOSE, transpose, PLAIN)                                                               \
    ROW(T, t, TRANSPOSE)                                                                           \
    ROW(MOVEDIM, movedim, TRANSPOSE)                                                               \
    ROW(INFERRED, inferred, PLAIN)                                                                 \
    ROW(SQUEEZE, squeeze, PLAIN)                                                                   \
    ROW(FLATTEN, flatten, PLAIN)                                                                   \
    ROW(REPEAT, repeat, PLAIN)                                                                     \
    ROW(NARROW, narrow, PLAIN)                                                                     \
    ROW(SPLIT, split, NARROW)                                                                      \
    ROW(INDEX, index, PLAIN)                                                                       \
    ROW(SLICE_SCATTER, slice_scatter, PLAIN)                                                       \
    ROW(NO_AXIS, no_axis, PLAIN)                                                                   \
    ROW(WITH_INDICES, with_indices, PLAIN)                                                         \
    ROW(GLOBAL_POOL, global_pool, PLAIN)

#define NUMBER_SPELLING(ID, ...) SPELLED_##ID,

typedef enum spelling {
    SPELLED_PLAIN,
    EACH_SPELLING(NUMBER_SPELLING) SPELLING_TOTAL,
} spelling;

_Static_assert(SPELLING_TOTAL <= 64, "a set of spellings is one word");

#define SPELLED(ID) (UINT64_C(1) << SPELLED_##ID)

typedef struct spelling_info {
    const char *word; /* It is empty for the plain spelling. */
    const char *need; /* Its name in a signature. */
    spelling plainer; /* What the reducer tries in its place. */
} spelling_info;

extern const spelling_info spelling_table[SPELLING_TOTAL];

/* These two count `setup dynamic=` and `setup opset=` among the spellings. */
bool case_has_spellings(const test_case *c);
void case_drop_spellings(test_case *c);
