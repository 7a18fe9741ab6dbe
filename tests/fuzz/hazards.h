/* The situations in which the kernels of whole models tend to break. Each is recognised from a node
 * and its parents' cells, with no help from the generator. */
#pragma once

#include "lib/ir/graph.h"
#include "lib/tensor/tensor.h"
#include "oracle/case/layout.h"

/* A node with a non-empty result. */
typedef struct sighting {
    const ls_node *node;
    size_t parent_count;
    const ls_tensor *parents[LS_MOST_EXPANDED_PARENTS];
    const source_layout *layout; /* That of the first parent. */
} sighting;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the rows read best in this order
typedef struct hazard {
    ls_op op;
    const char *name;
    bool (*occurs)(const sighting *s);
    ls_type_set impossible; /* The op takes these types, but cannot meet the hazard in them. */
} hazard;

enum {
    MOST_HAZARDS = 80,
};

extern const hazard hazards[];
extern const size_t hazard_count;
