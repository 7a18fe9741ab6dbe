/* The allowed words of every cell, through a whole graph. They follow from the sources and the
 * contract alone, so no node has to be exposed. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"
#include "oracle/contract/allowed.h"

/* A zeroed derivation is empty. */
typedef struct derivation {
    ls_arena arena;
    allowed **sets; /* The allowed words of each cell, by node index. */
} derivation;

/* For a well-formed graph; `values` are the reference's, of which only sources, integers and the
 * operands of some layers are read. The floating-point environment must be the default one. Fails
 * when out of memory; free it either way.
 */
bool derive(derivation *made, const contract *terms, const ls_graph *graph,
            ls_tensor *const *values);

/* Works like derive, for a graph of real size. Large matmuls go to the fast runtime, and their
 * weights get no sets unless they are among the ids in `outputs`. Every node needs its value. Fails
 * as sampled_denote does. */
bool derive_at_size(derivation *made, const contract *terms, const ls_graph *graph,
                    ls_tensor *const *values, ls_list outputs, ls_error *error);

void derivation_free(derivation *made);
