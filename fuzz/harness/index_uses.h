/* Which integers of a graph are indices, so that their user need not give them a range. */
#pragma once

#include "oracle/case/instance.h"

typedef struct index_use {
    int64_t extent;  /* That of the shortest axis which the node's cells index, or 0. */
    int64_t ignored; /* A value that the graph singles out, such as an ignored class, or 0. */
} index_use;

/* Returns one for each node of a well-formed case, for the caller to free. An integer from which
 * indices are computed counts as an index too. */
index_use *find_index_uses(const instance *built);
