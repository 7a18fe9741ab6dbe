/* The tensors of one call to a backend: placed before it, and inspected after it. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/backends/buffer.h"
#include "oracle/case/instance.h"

typedef enum route {
    ROUTE_GRAPH,      /* the lowered program, into given tensors */
    ROUTE_GRAPH_NEW,  /* the lowered program, allocating its results */
    ROUTE_DIRECT,     /* one op, into a given tensor */
    ROUTE_DIRECT_NEW, /* one op, allocating its result */
    ROUTE_TOTAL,
} route;

static inline bool route_is_direct(route way) {
    return way == ROUTE_DIRECT || way == ROUTE_DIRECT_NEW;
}

static inline bool route_allocates(route way) {
    return way == ROUTE_GRAPH_NEW || way == ROUTE_DIRECT_NEW;
}

/* One way to call a backend. */
typedef struct call_mode {
    int variant;
    route route;
    int stepping; /* Under `layout=stepped`, the placement is PLACED_EVERY_OTHER plus this. */
    fence side;
} call_mode;

typedef struct call {
    backend_request request;
    ls_list results; /* the id of each output */

    const instance *built;
    struct placed_source *sources; /* by id */
    buffer *output_buffers;
    ls_arena arena;
} call;

/* `built` is loaded. `results` are the case's outputs or, for a direct route, one node whose
 * parents are all sources. Fails when out of memory; close it either way. */
bool call_open(call *made, const backend *b, const instance *built, call_mode how, ls_list results);
void call_close(call *made);

/* The id of a source whose cells changed although no output shares them, or -1. */
int64_t call_changed_source(const call *made);

/* The id of a source or a result whose padding was written, or -1. */
int64_t call_dirty_padding(const call *made);
