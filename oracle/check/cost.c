#include "oracle/check/cost.h"
#include "oracle/contract/spread.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    VALUE_COPIES = 2,   /* A node's value is held by the reference and by the backend. */
    SOURCE_COPIES = 3,  /* A source also has its written cells, and a buffer that may be stepped. */
    SET_COPIES = 6,     /* for the sets of allowed words */
    FOREIGN_COPIES = 4, /* A value is copied on its way to a plugin or to Python, and back. */
    EDGE_BYTES = 2048,  /* for each parent: an implicit node and a pass, in arrays that double */
};

/* This leaves room for a slow machine, and for a worker with sanitizers. */
#define SECONDS_FOR_A_CELL 5e-7

static double bytes_of(const instance *built, int64_t id) {
    return (double)ls_shape_count(&ls_graph_node(built->graph, id)->shape) * sizeof(float);
}

typedef struct size_text {
    char text[32];
} size_text;

static size_text format_size(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    size_text result;
    snprintf(result.text, sizeof result.text, "%.4g %s", bytes, units[unit]);
    return result;
}

double work_of_node(const ls_graph *graph, const ls_node *node) {
    double cells = node->implicit ? 0 : (double)ls_shape_count(&node->shape);
    if (node->op != LS_OP_MATMUL)
        return cells;
    const ls_shape *left = &graph->nodes[node->parents.items[0]].shape;
    return cells + cells * (double)left->extents[left->rank - 1] / TERMS_FOR_A_CELL;
}

double work_of(const instance *built) {
    double work = 0;
    for (size_t index = 0; index < built->graph->node_count; index++)
        work += work_of_node(built->graph, &built->graph->nodes[index]);
    return work;
}

static double padding_bytes(const instance *built, int64_t id) {
    const source_layout *given = &built->c->nodes[id].layout;
    const ls_shape *shape = &ls_graph_node(built->graph, id)->shape;
    if (given->pad == 0 || shape->rank == 0 || bytes_of(built, id) == 0)
        return 0;
    int64_t row = shape->extents[layout_axis(given, shape->rank - 1)];
    return bytes_of(built, id) / (double)row * (double)given->pad;
}

double memory_for(const instance *built, const backend *tested, bool has_contract) {
    const test_case *c = built->c;
    bool is_foreign = tested && tested->supports;
    double needed = 0;
    for (int64_t id = 0; id < (int64_t)c->node_count; id++) {
        const case_node *node = &c->nodes[id];
        int copies = VALUE_COPIES + (has_contract ? SET_COPIES : 0) +
                     (is_foreign ? FOREIGN_COPIES : 0) +
                     (ls_op_is_source(node->op) ? SOURCE_COPIES : 0);
        needed += bytes_of(built, id) * copies + padding_bytes(built, id) * (1 + is_foreign) +
                  (double)node->parents.length * EDGE_BYTES;
    }
    for (size_t index = 0; index < built->graph->node_count; index++) {
        const ls_node *node = &built->graph->nodes[index];
        if (ls_node_is_step(node) && !node->implicit)
            needed += (double)ls_shape_count(&node->shape) * sizeof(float) *
                          (VALUE_COPIES + (has_contract ? SET_COPIES : 0)) +
                      EDGE_BYTES;
    }
    // An output has a buffer, and a copy that shows only its wrong cells.
    for (size_t i = 0; i < c->outputs.length; i++)
        needed += 2 * bytes_of(built, c->outputs.items[i]);
    return needed;
}

/* The most bytes of op nodes that are made and still to be read, at any one time. */
static double peak_of_live_bytes(const instance *built) {
    const test_case *c = built->c;
    bool *is_live = calloc(c->node_count + 1, sizeof *is_live);
    if (!is_live)
        return INFINITY;
    double live = 0;
    double peak = 0;
    for (size_t id = c->node_count + 1; id-- > 0;) {
        ls_list read = id == c->node_count ? c->outputs : c->nodes[id].parents;
        for (size_t i = 0; i < read.length; i++) {
            int64_t parent = read.items[i];
            if (!is_live[parent] && !ls_op_is_source(c->nodes[parent].op))
                live += bytes_of(built, parent);
            is_live[parent] = true;
        }
        peak = fmax(peak, live);
        if (id < c->node_count && is_live[id] && !ls_op_is_source(c->nodes[id].op))
            live -= bytes_of(built, (int64_t)id);
    }
    free(is_live);
    return peak;
}

double memory_for_a_walk(const instance *built, size_t window) {
    const test_case *c = built->c;
    double sources = 0;
    double largest_source = 0;
    double in_window = 0;
    double largest_window = 0;
    for (size_t id = 0, first = 0, ops = 0; id < c->node_count; id++) {
        double bytes = bytes_of(built, (int64_t)id);
        sources += (double)c->nodes[id].parents.length * EDGE_BYTES;
        if (ls_op_is_source(c->nodes[id].op)) {
            sources += bytes * (c->nodes[id].op == LS_OP_CONST ? VALUE_COPIES
                                                               : SOURCE_COPIES + FOREIGN_COPIES) +
                       padding_bytes(built, (int64_t)id);
            largest_source = fmax(largest_source, bytes);
            continue;
        }
        for (in_window += bytes, ops++; ops > window; first++) {
            bool is_op = !ls_op_is_source(c->nodes[first].op);
            in_window -= is_op ? bytes_of(built, (int64_t)first) : 0;
            ops -= is_op;
        }
        largest_window = fmax(largest_window, in_window);
    }
    return sources + largest_source * SOURCE_COPIES +
           largest_window * (2 * VALUE_COPIES + SET_COPIES) +
           peak_of_live_bytes(built) * (NOISY_RUNS + VALUE_COPIES);
}

double extra_seconds_for(const instance *built) {
    return fmax(work_of(built) - REAL_SIZE_WORK, 0) * SECONDS_FOR_A_CELL;
}

bool fits_in_memory(const instance *built, double needed, double limit, verdict *v) {
    const test_case *c = built->c;
    if (needed <= limit)
        return true;
    int64_t largest = 0;
    for (int64_t id = 0; id < (int64_t)c->node_count; id++)
        if (bytes_of(built, id) > bytes_of(built, largest))
            largest = id;
    verdict_set(v, OUTCOME_LIMIT,
                "the case needs about %s of memory, but --max-memory is %s; its largest node is "
                "`%s`",
                format_size(needed).text, format_size(limit).text, c->nodes[largest].name);
    verdict_blame(v, c, largest);
    return false;
}
