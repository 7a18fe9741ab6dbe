/* Cutting a few nodes out of a case, with the values that flow into them frozen. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"
#include "oracle/case/case.h"

/* Makes many cuts of one well-formed case, each in a time that depends on the cut alone. */
typedef struct cutter {
    const test_case *c;
    const ls_graph *graph;
    ls_tensor *const *values; /* By index. A source that has none keeps its data. */
    struct cut_mark *marks;   /* by id */
    size_t cuts;
} cutter;

/* Fails when out of memory. Call cutter_close either way. */
bool cutter_open(cutter *maker, const test_case *c, const ls_graph *graph,
                 ls_tensor *const *values);
void cutter_close(cutter *maker);

/* A case of the op nodes `kept`, which are in order. Any other parent becomes a source that holds
 * its value. The outputs are the kept nodes that were outputs or that nothing reads any more.
 * Nodes keep their names and positions. The cut borrows from the case and the values, and is NULL
 * when out of memory. */
test_case *case_cut(cutter *maker, ls_list kept);
