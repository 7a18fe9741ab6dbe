#include "fuzz/harness/example.h"

#include "lib/ref/cell.h"
#include "oracle/support/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

unsigned hazard_of_cell(const example_input *input, float cell) {
    if (!ls_is_float(input->shape.type) || input->values.has_range || fabsf(cell) <= MOST_MODERATE)
        return 0;
    if (isnan(cell))
        return HAZARD_NAN;
    return isinf(cell) ? HAZARD_INFINITY : HAZARD_HUGE;
}

unsigned hazards_of_input(const example_input *input) {
    const input_layout *placed = &input->layout;
    unsigned found = placed->offset > 0 ? HAZARD_OFFSET : 0;
    if (layout_is_given(&placed->rows) || placed->gap > 0 || placed->expanded)
        found |= HAZARD_STRIDES;
    for (int64_t i = 0; i < input->count; i++)
        found |= hazard_of_cell(input, input->cells[i]);
    return found;
}

unsigned hazards_of(const example *e) {
    unsigned found = 0;
    for (size_t i = 0; i < e->input_count; i++)
        found |= hazards_of_input(&e->inputs[i]);
    return found;
}

example *example_new(void) {
    return required(calloc(1, sizeof(example)));
}

example_input *example_add(example *e, const ls_shape *shape, domain values) {
    int64_t count = ls_shape_count(shape);
    float *cells = required(calloc((size_t)count + 1, sizeof *cells));
    e->inputs[e->input_count] = (example_input){*shape, values, .count = count, .cells = cells};
    return &e->inputs[e->input_count++];
}

example *example_copy(const example *e) {
    example *copy = example_new();
    *copy = *e;
    copy->input_count = 0;
    for (const example_input *from = e->inputs; from < e->inputs + e->input_count; from++) {
        example_input *to = example_add(copy, &from->shape, from->values);
        float *cells = memcpy(to->cells, from->cells, (size_t)from->count * sizeof *cells);
        *to = *from;
        to->cells = cells;
    }
    return copy;
}

void example_free(example *e) {
    for (size_t i = 0; e && i < e->input_count; i++)
        free(e->inputs[i].cells);
    free(e);
}

float nearest_cell(const example_input *input, double number) {
    bool is_ignored = input->ignored != 0 && number == (double)input->ignored;
    return is_ignored ? ls_integer_cell(input->ignored) : domain_nearest(input->values, number);
}

void repeat_along_expanded(example_input *input) {
    for (int axis = 0; axis < input->shape.rank; axis++) {
        int64_t inner = ls_count_from(&input->shape, axis + 1);
        for (int64_t i = 0; input->layout.expanded >> axis & 1 && i < input->count; i++)
            input->cells[i] = input->cells[i - i / inner % input->shape.extents[axis] * inner];
    }
}

void carry_layout(example_input *to, const example_input *from) {
    if (to->shape.rank == from->shape.rank)
        to->layout = from->layout;
}

static int64_t carried_index(const ls_shape *to, const ls_shape *from, int64_t index,
                             kept_end kept) {
    if (to->rank != from->rank)
        return index % ls_shape_count(from);
    ls_ref_coordinates cell = ls_ref_coordinates_of(to, index);
    for (int axis = 0; axis < to->rank; axis++) {
        int64_t old = from->extents[axis];
        int64_t shift = kept == KEEP_LAST ? old - to->extents[axis] % old : 0;
        cell.at[axis] = (cell.at[axis] + shift) % old;
    }
    return ls_ref_index_of(from, &cell);
}

void carry_cells(example_input *to, const example_input *from, kept_end kept) {
    to->is_plain = from->is_plain;
    for (int64_t i = 0; i < to->count; i++) {
        float cell =
            from->count > 0 ? from->cells[carried_index(&to->shape, &from->shape, i, kept)] : 0;
        to->cells[i] = nearest_cell(to, ls_number_of(from->shape.type, cell));
    }
}
