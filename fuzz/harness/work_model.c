#include "fuzz/harness/work_model.h"

#include "oracle/support/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    UNKNOWN_POWER = 2, /* Too high a guess only makes the examples smaller. */
    MOST_POWER = 8,
};

/* The graph with one dim at about twice its value, or else at another that the reference takes. */
static const sized_graph *graph_nearby(harness *h, const int64_t *base, size_t dim,
                                       bool has_gradients) {
    const dim_values *values = &h->tested->dims[dim];
    int64_t own = dim_index(values, base[dim]);
    const int64_t indices[] = {dim_index(values, 2 * base[dim]), own + 1, own - 1};
    int64_t sizes[CASE_MAX_DIMS];
    memcpy(sizes, base, sizeof sizes);
    for (size_t i = 0; i < sizeof indices / sizeof *indices; i++) {
        if (indices[i] == own || indices[i] < 0 || indices[i] == values->count)
            continue;
        sizes[dim] = dim_value(values, indices[i]);
        const sized_graph *graph = sizes[dim] > 0 ? graph_at(h, sizes, has_gradients) : NULL;
        if (graph)
            return graph;
    }
    return NULL;
}

void work_model_fit(work_model *model, harness *h, const int64_t *sizes, bool has_gradients) {
    const sized_graph *base = graph_at(h, sizes, has_gradients);
    size_t dims = h->tested->dim_count;
    size_t nodes = base ? base->node_count : 0;
    *model = (work_model){dims, nodes};
    model->base_works = required(calloc(nodes + 1, sizeof(double)));
    model->powers = required(calloc(nodes * dims + 1, 1));
    for (size_t node = 0; node < nodes; node++)
        model->base_works[node] = base->node_works[node];
    for (size_t dim = 0; dim < dims; dim++) {
        model->base_sizes[dim] = fmax((double)sizes[dim], 1);
        const sized_graph *other = graph_nearby(h, sizes, dim, has_gradients);
        for (size_t node = 0; node < nodes; node++) {
            double power = UNKNOWN_POWER;
            if (other && other->node_count == nodes)
                power = log(other->node_works[node] / model->base_works[node]) /
                        log((double)other->sizes[dim] / model->base_sizes[dim]);
            // A matmul's terms may be a small part of its work at these sizes.
            model->powers[node * dims + dim] =
                (uint8_t)fmin(fmax(power > 0.05 ? 1 : 0, round(power)), MOST_POWER);
        }
    }
}

void work_model_free(work_model *model) {
    free(model->base_works);
    free(model->powers);
}

double foreseen_work(const work_model *model, const int64_t *sizes) {
    double total = 0;
    for (size_t node = 0; node < model->node_count; node++) {
        double work = model->base_works[node];
        for (size_t dim = 0; dim < model->dim_count; dim++)
            for (int power = model->powers[node * model->dim_count + dim]; power > 0; power--)
                work *= fmax((double)sizes[dim], 1) / model->base_sizes[dim];
        total += work;
    }
    return total;
}
