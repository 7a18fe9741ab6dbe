/* XNNPACK's images have their channels last, its weights are fixed when a subgraph is defined, and
 * it has no node that transposes. So a graph runs in stages, each of them one subgraph. A new stage
 * starts where a result of the present one is needed in another order, or as weights. */
#pragma once

#include <lockstep/plugin.h>

/* An image has four axes, [batch,height,width,channels], even if it has one row. */
typedef enum layout {
    AS_WRITTEN,
    IMAGE_OF_RANK_3 = 3,
    IMAGE_OF_RANK_4 = 4,
} layout;

typedef struct node_plan {
    size_t stage;  /* It never falls from one op to the next. A source has 0. */
    layout layout; /* of its result, and of the parents that flow into it */
    bool is_read;
    bool leaves_its_stage;
} node_plan;

/* Fills in one plan for each node. They start out zeroed. */
void plan_stages(const ls_plugin_graph *graph, node_plan *plans);
