#include "lib/fast/reader.h"

#include <stdlib.h>

enum {
    /* From this row length on, a kernel call for each row costs less than gathering. */
    LONG_ROW = 48,
    MOST_STRIDE = 1 << 20, /* The largest stride within a block, so that its offsets fit 32 bits. */
};

static void list_offsets(ls_source *source) {
    int32_t *offsets = source->pattern.offsets;
    int64_t count = 1;
    offsets[0] = 0;
    for (int i = 0; i <= source->inner; i++) {
        const ls_plan_row *row = &source->plan->rows[i];
        int64_t total = count * (i < source->inner ? row->extent : source->steps);
        for (int64_t cell = count; cell < total; cell++)
            offsets[cell] = offsets[cell - count] + (int32_t)row->strides[source->side];
        count = total;
    }
    source->pattern.count = (int)count;
    for (int lane = 0; lane < LS_MOST_LANES; lane++)
        offsets[count + lane] = offsets[count - 1];
}

/* Returns the number of cells that a block reads, if they are contiguous from its start, and
 * otherwise 0. */
static int64_t solid_span(const ls_source *source) {
    int64_t span = 1;
    for (int i = 0; i <= source->inner; i++) {
        const ls_plan_row *row = &source->plan->rows[i];
        if (row->strides[source->side] == span)
            span *= i < source->inner ? row->extent : source->steps;
        else if (row->strides[source->side] != 0)
            return 0;
    }
    return span;
}

/* A window must not reach a cell that is no part of the operand. */
static bool find_windows(ls_pattern *pattern, int64_t span, int lanes) {
    for (int first = 0; first < pattern->count; first += lanes) {
        int32_t least = (int32_t)(span - lanes);
        int32_t most = 0;
        for (int i = first; i < first + lanes; i++) {
            least = pattern->offsets[i] < least ? pattern->offsets[i] : least;
            most = pattern->offsets[i] > most ? pattern->offsets[i] : most;
        }
        if (least < 0 || most - least >= lanes)
            return false;
        pattern->windows[first / lanes] = least;
        for (int i = first; i < first + lanes; i++)
            pattern->lanes[i] = pattern->offsets[i] - least;
    }
    return true;
}

void ls_source_open(ls_source *source, const float *cells, const ls_plan *plan, ls_side side,
                    const ls_machine *machine) {
    const ls_plan_row *rows = plan->rows;
    bool is_readable = rows[0].strides[side] == 0 || rows[0].strides[side] == 1;
    int64_t tile = ls_machine_tile(machine, LS_TILE_CELLS);
    int inner = 0;
    int64_t whole = 1;
    while (inner + 1 < plan->row_count && whole * rows[inner].extent <= tile &&
           llabs(rows[inner].strides[side]) <= MOST_STRIDE &&
           llabs(rows[inner + 1].strides[side]) <= MOST_STRIDE &&
           !(is_readable && rows[0].extent >= LONG_ROW))
        whole *= rows[inner++].extent;

    // Blocks of whole cache lines keep the stores aligned.
    int64_t steps = tile / whole;
    int64_t aligned = LS_MOST_LANES / ls_at_most(whole & -whole, LS_MOST_LANES);
    source->cells = cells;
    source->plan = plan;
    source->side = side;
    source->kernels = machine->kernels;
    source->is_gathered = inner > 0 || !is_readable;
    source->inner = inner;
    source->whole = whole;
    source->steps = rows[inner].extent;
    if (source->is_gathered && steps < rows[inner].extent)
        source->steps = steps < aligned ? steps : steps - steps % aligned;
    if (inner > 0) {
        list_offsets(source);
        source->pattern.has_windows =
            find_windows(&source->pattern, solid_span(source), machine->kernels->lanes);
    }
}

static void gather(ls_reader *reader, const float *from, int64_t steps) {
    const ls_source *source = reader->source;
    bool is_whole = steps == source->steps;
    if (from == reader->gathered)
        return;
    reader->gathered = is_whole ? from : NULL;
    if (source->inner == 0)
        ls_copy_stretch(reader->tile, 1, from, source->plan->rows[0].strides[source->side], steps);
    else if (is_whole && source->pattern.has_windows)
        source->kernels->gather_windows(reader->tile, from, &source->pattern);
    else
        for (int64_t i = 0; i < steps * source->whole; i++)
            reader->tile[i] = from[source->pattern.offsets[i]];
}

void ls_reader_refill(ls_reader *reader) {
    const ls_source *source = reader->source;
    ls_walk *walk = &reader->walk;
    int64_t steps = ls_at_most(
        source->plan->rows[source->inner].extent - walk->coordinates[source->inner], source->steps);
    reader->next = source->cells + walk->offsets[source->side];
    reader->left = steps * source->whole;
    if (source->is_gathered) {
        gather(reader, reader->next, steps);
        reader->next = reader->tile;
    }
    ls_walk_step(walk, source->inner, steps);
}

void ls_reader_start(ls_reader *reader, const ls_source *source, int64_t position) {
    int64_t along = position % (source->whole * source->plan->rows[source->inner].extent);
    int64_t skipped = along % (source->whole * source->steps);
    reader->source = source;
    reader->walk = ls_walk_from(source->plan, position - skipped);
    reader->repeats = !source->is_gathered && source->plan->rows[0].strides[source->side] == 0;
    reader->gathered = NULL;
    ls_reader_refill(reader);
    ls_reader_take(reader, skipped);
}
