#include "lib/fast/chain.h"

#include "lib/fast/build.h"
#include "lib/fast/reader.h"

enum {
    CHAINED_CELLS = 1024,
    ALL_TILES_CELLS = LS_MOST_STEPS * 512, /* Few enough to stay in the first-level cache. */
    PLACES = LS_MOST_OPERANDS + LS_MOST_STEPS,
};

typedef struct job {
    const ls_chain *chain;
    const ls_machine *machine;
    float *out;
    bool streams;
    bool is_first_prefetched; /* Whether a kernel prefetches the first operand whose slot is own. */
    int64_t tile_cells;
    int64_t share; /* The cells of a tile that each step prefetches. */
    const float *cells[LS_MOST_OPERANDS];
    /* The numbers of the operands whose slot is own, and of those whose slot is walked. */
    int own[LS_MOST_OPERANDS], walked[LS_MOST_WALKED];
    int own_count, walked_count;
    ls_source sources[LS_MOST_WALKED];
} job;

/* The state that each thread keeps for itself. */
typedef struct thread_state {
    const float *cells[PLACES];
    bool repeats[PLACES];
    ls_kernel *kernels[LS_MOST_STEPS];
    ls_reader readers[LS_MOST_WALKED];
    alignas(64) float tiles[ALL_TILES_CELLS];
} thread_state;

static float *tile_of(const job *j, thread_state *own, const ls_step *step) {
    return own->tiles + (step->out - LS_MOST_OPERANDS) * j->tile_cells;
}

static void set_up(const job *j, thread_state *own, int64_t position) {
    const ls_chain *chain = j->chain;
    const ls_kernels *kernels = j->machine->kernels;
    for (int i = 0; i < chain->operand_count; i++) {
        own->cells[i] = j->cells[i];
        own->repeats[i] = chain->operands[i].plan.slots[LS_LEFT] == LS_SLOT_FIRST;
    }
    for (int i = 0; i < j->walked_count; i++) {
        ls_reader_start(&own->readers[i], &j->sources[i], position);
        own->repeats[j->walked[i]] = own->readers[i].repeats;
    }
    for (int i = 0; i < chain->step_count; i++) {
        const ls_step *step = &chain->steps[i];
        own->kernels[i] = step->is_raw && kernels->raw[step->op]
                              ? kernels->raw[step->op]
                              : ls_kernel_of(kernels, step->op, step->arithmetic);
        if (step->then != LS_OP_INPUT)
            own->kernels[i] = kernels->raw_then[step->op];
        own->cells[step->out] = tile_of(j, own, step);
        own->repeats[step->out] = false;
    }
}

static void run_steps(const job *j, thread_state *own, int64_t position, int64_t length) {
    const ls_chain *chain = j->chain;
    const float *next_read = j->own_count > 0 ? own->cells[j->own[0]] + length : NULL;
    const float *next_written = j->streams ? NULL : j->out + position;
    float *out = NULL;
    for (int i = 0; i < chain->step_count; i++) {
        const ls_step *step = &chain->steps[i];
        out = i + 1 < chain->step_count || j->streams ? tile_of(j, own, step) : j->out + position;
        // Each step prefetches a share of the operands, so that memory is busy all the while.
        for (int k = j->is_first_prefetched; k < j->own_count && i * j->share < length; k++)
            ls_prefetch_ahead(own->cells[j->own[k]] + i * j->share,
                              ls_at_most(j->share, length - i * j->share));
        own->kernels[i](&(ls_row){out, own->cells[step->left], own->cells[step->right], length,
                                  own->repeats[step->left], own->repeats[step->right], &step->attrs,
                                  step->then, own->cells[step->third], own->repeats[step->third],
                                  next_read, next_written});
    }
    if (j->streams)
        j->machine->kernels->stream(j->out + position, out, length);
}

static void run_leaf(const void *context, int64_t first, int64_t count) {
    const job *j = context;
    thread_state own;
    set_up(j, &own, first);
    for (int64_t position = first, end = first + count, length; position < end;
         position += length) {
        length = ls_at_most(end - position, j->tile_cells);
        for (int i = 0; i < j->walked_count; i++)
            length = ls_reader_ready(&own.readers[i], length);
        for (int i = 0; i < j->walked_count; i++)
            own.cells[j->walked[i]] = ls_reader_take(&own.readers[i], length);
        for (int i = 0; i < j->own_count; i++)
            own.cells[j->own[i]] = j->cells[j->own[i]] + position;
        run_steps(j, &own, position, length);
    }
    if (j->streams)
        j->machine->kernels->end_streaming();
}

void ls_chain_run(const ls_chain *chain, float *out, const float *const *buffers,
                  const ls_machine *machine) {
    int64_t count = chain->operands[0].plan.count;
    job j; // The job is too large to zero on every call.
    j.chain = chain;
    j.machine = machine;
    j.out = out;
    j.streams = ls_machine_streams(machine, count);
    j.is_first_prefetched = false;
    int tiles = 0;
    for (const ls_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        j.is_first_prefetched |= step->arithmetic == LS_IN_F32 && ls_kernel_prefetches(step->op);
        tiles = step->out - LS_MOST_OPERANDS < tiles ? tiles : step->out - LS_MOST_OPERANDS + 1;
    }
    // The kernels that prefetch also take long to start and to finish a row.
    j.tile_cells = j.is_first_prefetched ? 2 * CHAINED_CELLS : CHAINED_CELLS;
    while (j.tile_cells * tiles > ALL_TILES_CELLS)
        j.tile_cells /= 2;
    j.share =
        (j.tile_cells / LS_MOST_LANES + chain->step_count - 1) / chain->step_count * LS_MOST_LANES;
    j.own_count = j.walked_count = 0;
    for (int i = 0; i < chain->operand_count; i++) {
        const ls_plan *plan = &chain->operands[i].plan;
        j.cells[i] = buffers[i] + chain->operands[i].offset;
        j.streams &= j.cells[i] != out;
        if (plan->slots[LS_LEFT] == LS_SLOT_OWN)
            j.own[j.own_count++] = i;
        if (plan->slots[LS_LEFT] == LS_SLOT_WALKED) {
            ls_source_open(&j.sources[j.walked_count], j.cells[i], plan, LS_LEFT, machine);
            j.walked[j.walked_count++] = i;
        }
    }
    ls_build(count, machine, run_leaf, &j);
}
