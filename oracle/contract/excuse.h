/* Which further liberties would allow a result that a contract does not. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"
#include "oracle/contract/contract.h"

/* Returns a minimal set of liberties and modest bounds that allows `got`, the cells that a backend
 * gave node `id`. The result is strict if nothing would. `values` are the reference's. */
contract excuse_for(const contract *terms, const ls_graph *graph, ls_tensor *const *values,
                    int64_t id, const float *got);
