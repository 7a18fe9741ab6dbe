#include "fuzz/harness/harness.h"

#include "lib/ir/verify.h"
#include "oracle/case/read.h"
#include "oracle/check/cost.h"
#include "oracle/formats/data_files.h"
#include "oracle/support/clock.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

#define QUICK_GRAPH_SECONDS 0.02 /* A graph that takes longer had to be traced. */

/* Drawing, placing and watching a cell of an input takes as long as this many cells of an op. */
#define WORK_OF_AN_INPUT 12

void harness_close(harness *h) {
    case_free(h->graph.c);
    free(h->graph.index_uses);
    free(h->graph.node_works);
    h->graph = (sized_graph){0};
    h->has_graph = false;
}

void note_call(harness *h, const int64_t *sizes) {
    for (size_t dim = 0; dim < h->tested->dim_count; dim++) {
        int64_t index = dim_index(&h->tested->dims[dim], sizes[dim]);
        if (index < TRACKED_VALUES)
            h->called_with[dim][index / 64] |= UINT64_C(1) << index % 64;
    }
}

int64_t first_unseen(const harness *h, size_t dim) {
    for (int64_t index = 0; index < h->tested->dims[dim].count && index < TRACKED_VALUES; index++)
        if (!(h->called_with[dim][index / 64] >> index % 64 & 1))
            return index;
    return -1;
}

static void stop_for(harness *h, const char *what, const char *why) {
    snprintf(h->trouble, sizeof h->trouble, "%s%.1900s", what, why);
    h->is_stopped = true;
}

static void measure_work(sized_graph *sized, const ls_graph *graph) {
    sized->node_works = required(calloc(graph->node_count, sizeof(double)));
    for (const ls_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        double work = work_of_node(graph, node);
        sized->work += work;
        if (work > 0)
            sized->node_works[sized->node_count++] =
                work * (ls_op_is_bound(node->op) ? WORK_OF_AN_INPUT : 1);
    }
}

static void take_graph(harness *h, const char *text) {
    case_error error;
    test_case *c = case_read_with_files(text, strlen(text), &error);
    if (!c || !files_resolve(c, h->tested->graph_path, &error)) {
        stop_for(h, "a spec's range, or the reference's graph, cannot be read: ", error.message);
        case_free(c);
        return;
    }
    h->graph.c = c;
    instance built;
    require(instance_open(&built, c));
    ls_error refusal;
    if (ls_verify_graph(built.graph, &refusal) != LS_OK) {
        if (refusal.kind != LS_TOO_LARGE)
            stop_for(h, "the reference's graph is ill-formed: ", refusal.message);
        h->graph.c = NULL;
    } else if (built.input_count > MOST_INPUTS) {
        stop_for(h, "", "a function may have at most 64 inputs and cotangents");
    } else {
        measure_work(&h->graph, built.graph);
        h->graph.index_uses = find_index_uses(&built);
    }
    instance_close(&built);
    if (!h->graph.c)
        case_free(c);
}

const sized_graph *graph_at(harness *h, const int64_t *sizes, bool has_gradients) {
    size_t bytes = h->tested->dim_count * sizeof *sizes;
    bool is_held = h->has_graph && h->graph.has_gradients == has_gradients &&
                   memcmp(h->graph.sizes, sizes, bytes) == 0;
    if (!is_held && !h->is_stopped) {
        harness_close(h);
        memcpy(h->graph.sizes, sizes, bytes);
        h->graph.has_gradients = has_gradients;
        h->has_graph = true;
        char *text = NULL;
        double started = seconds_now();
        reply answer = h->tested->graph_at(h->tested->context, sizes, has_gradients, &text);
        double seconds = seconds_now() - started;
        h->warming_seconds += seconds > QUICK_GRAPH_SECONDS ? seconds : 0;
        h->is_stopped = answer == REPLY_STOP;
        if (answer == REPLY_DONE)
            take_graph(h, text);
        free(text);
    }
    return h->graph.c && !h->is_stopped ? &h->graph : NULL;
}

example *example_for(const sized_graph *graph) {
    example *e = example_new();
    memcpy(e->sizes, graph->sizes, sizeof e->sizes);
    e->has_gradients = graph->has_gradients;
    for (size_t id = 0; id < graph->c->node_count; id++) {
        const case_node *node = &graph->c->nodes[id];
        if (!ls_op_is_bound(node->op))
            continue;
        ls_shape shape = source_shape(node);
        example_input *input = example_add(e, &shape, node->values);
        index_use use = graph->index_uses[id];
        if (!node->values.has_range && use.extent > 0) {
            input->values =
                (domain){shape.type, true, ls_integer_cell(0), ls_integer_cell(use.extent - 1)};
            input->ignored = use.ignored;
        }
    }
    return e;
}
