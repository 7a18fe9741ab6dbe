/* Other data for a finished graph, so that one compile is tested on every class of it. */
#pragma once

#include "fuzz/generate/random.h"
#include "oracle/case/case.h"

/* In the order in which they are tried, which is that of the harm that a failure would do. */
typedef enum data_class {
    CLASS_ORDINARY,
    CLASS_NEGATIVE, /* Padding that takes part in a maximum wins. */
    CLASS_POSITIVE, /* Logarithms, roots and powers give numbers. */
    CLASS_TIES,
    CLASS_LARGE_MEAN,
    CLASS_AS_DRAWN, /* The case's own, which the generator has aimed at its ops. */
    CLASS_EDGES,    /* Thresholds, and the ends of each type. */
    CLASS_FEW_SPECIAL,
    CLASS_ALL_SPECIAL,
    DATA_CLASSES,
} data_class;

/* A copy of a well-formed case with other cells in its input and its params, but for indices. It
 * borrows from `c`, and has no pins. With `keeps_ranges`, each source stays within its range. */
test_case *with_data_of_class(const test_case *c, data_class wanted, bool keeps_ranges, dice *d);
