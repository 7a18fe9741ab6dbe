/* The optional keys and parents that a case uses, and the like. In a reduced case, these are what
 * the bug needs. Only ops of format 5 count, so that older signatures stay as they are. */
#pragma once

#include "oracle/case/case.h"

enum {
    MOST_OPTIONS = 24,
};

/* The name is part of stored signatures. The phrase can follow "needs" in a title. */
typedef struct op_option {
    const char *name;
    char phrase[40];
} op_option;

typedef struct op_options {
    size_t count;
    op_option items[MOST_OPTIONS]; /* Sorted by name. */
} op_options;

/* Those that show without running the case. */
op_options written_options(const test_case *c);

/* Those, its spellings, and what its operands hold. */
op_options options_of(const test_case *c);
