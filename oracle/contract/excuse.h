/* Which further liberties would allow a result that a contract does not. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"
#include "oracle/contract/contract.h"

/* For the cells that a backend gave node `id`: liberties and modest bounds of which none can be
 * spared, for any one of its ops. Strict if none would do. `values` are the reference's. */
contract excuse_for(const contract *terms, const ls_graph *graph, ls_tensor *const *values,
                    int64_t id, const float *got);
