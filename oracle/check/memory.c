#include "oracle/check/memory.h"

#include <stdio.h>

enum {
    VALUE_COPIES = 2,  /* the reference's and the backend's */
    SOURCE_COPIES = 3, /* also the written cells, and a buffer that may be stepped */
    SET_COPIES = 6,    /* for the sets of allowed words */
    EDGE_BYTES = 2048, /* for each parent: an implicit node and a pass, in arrays that double */
};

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

bool fits_in_memory(const instance *built, bool has_contract, double limit, verdict *v) {
    const test_case *c = built->c;
    double needed = 0;
    int64_t largest = 0;
    for (int64_t id = 0; id < (int64_t)c->node_count; id++) {
        const case_node *node = &c->nodes[id];
        int copies = VALUE_COPIES + (has_contract ? SET_COPIES : 0) +
                     (ls_op_is_source(node->op) ? SOURCE_COPIES : 0);
        needed += bytes_of(built, id) * copies + (double)node->parents.length * EDGE_BYTES;
        if (bytes_of(built, id) > bytes_of(built, largest))
            largest = id;
    }
    for (size_t i = 0; i < c->outputs.length; i++)
        needed += bytes_of(built, c->outputs.items[i]);
    if (needed <= limit)
        return true;

    verdict_set(v, OUTCOME_LIMIT,
                "the case needs about %s of memory, but --max-memory is %s; its largest node is "
                "`%s`",
                format_size(needed).text, format_size(limit).text, c->nodes[largest].name);
    verdict_blame(v, c, largest);
    return false;
}
