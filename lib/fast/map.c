#include "lib/fast/map.h"

#include "lib/fast/build.h"
#include "lib/fast/reader.h"

enum {
    /* Streaming works on this few cells at a time, so that reading and writing overlap. */
    STREAMED_CELLS = 128,
};

typedef struct job {
    const ls_map *map;
    const ls_kernels *kernels;
    bool streams;
    ls_source left, right; /* Each is set only if that operand is walked. */
} job;

LS_INLINE const float *take(ls_slot slot, const float *cells, ls_reader *reader, int64_t position,
                            int64_t count) {
    if (slot == LS_SLOT_WALKED)
        return ls_reader_take(reader, count);
    return slot == LS_SLOT_OWN ? cells + position : cells;
}

LS_INLINE bool start(ls_slot slot, ls_reader *reader, const ls_source *source, int64_t position) {
    if (slot == LS_SLOT_WALKED)
        ls_reader_start(reader, source, position);
    return slot == LS_SLOT_WALKED ? reader->repeats : slot == LS_SLOT_FIRST;
}

/* Runs a leaf whose operands need no gathering. The walk moves once for many rows. */
static void run_rows(const void *context, int64_t first, int64_t length) {
    const ls_map *map = ((const job *)context)->map;
    const ls_plan_row *rows = map->plan->rows;
    ls_row row = {.left_repeats = rows[0].strides[LS_LEFT] == 0,
                  .right_repeats = rows[0].strides[LS_RIGHT] == 0,
                  .attrs = map->attrs};
    for (ls_walk walk = ls_walk_from(map->plan, first); length > 0;) {
        row.length = ls_walk_stretch(&walk, length);
        int64_t count = ls_walk_rows(&walk, length);
        for (int64_t i = 0; i < count; i++) {
            row.out = map->out + walk.offsets[LS_OUT] + i * rows[1].strides[LS_OUT];
            row.left = map->left + walk.offsets[LS_LEFT] + i * rows[1].strides[LS_LEFT];
            row.right = map->right + walk.offsets[LS_RIGHT] + i * rows[1].strides[LS_RIGHT];
            map->kernel(&row);
        }
        ls_walk_pass(&walk, count, row.length);
        length -= count * row.length;
    }
}

LS_INLINE void run_leaf(const job *j, int64_t first, int64_t length, ls_slot left, ls_slot right) {
    alignas(64) float tile[STREAMED_CELLS];
    ls_reader left_reader;
    ls_reader right_reader;
    const ls_map *map = j->map;
    ls_row row = {.left_repeats = start(left, &left_reader, &j->left, first),
                  .right_repeats = start(right, &right_reader, &j->right, first),
                  .attrs = map->attrs};
    for (int64_t position = first, end = first + length; position < end; position += row.length) {
        row.length = ls_at_most(end - position, j->streams ? STREAMED_CELLS : length);
        if (left == LS_SLOT_WALKED)
            row.length = ls_reader_ready(&left_reader, row.length);
        if (right == LS_SLOT_WALKED)
            row.length = ls_reader_ready(&right_reader, row.length);
        row.out = j->streams ? tile : map->out + position;
        row.left = take(left, map->left, &left_reader, position, row.length);
        row.right = take(right, map->right, &right_reader, position, row.length);
        map->kernel(&row);
        if (j->streams)
            j->kernels->stream(map->out + position, tile, row.length);
    }
    if (j->streams)
        j->kernels->end_streaming();
}

#define EACH_PAIR(PAIR)                                                                            \
    PAIR(OWN, OWN)                                                                                 \
    PAIR(OWN, FIRST)                                                                               \
    PAIR(OWN, WALKED)                                                                              \
    PAIR(FIRST, OWN)                                                                               \
    PAIR(FIRST, FIRST)                                                                             \
    PAIR(FIRST, WALKED)                                                                            \
    PAIR(WALKED, OWN)                                                                              \
    PAIR(WALKED, FIRST)                                                                            \
    PAIR(WALKED, WALKED)

#define DEFINE(left, right)                                                                        \
    static void leaf_##left##_##right(const void *j, int64_t first, int64_t length) {              \
        run_leaf(j, first, length, LS_SLOT_##left, LS_SLOT_##right);                               \
    }
EACH_PAIR(DEFINE)

#define LIST(left, right) [LS_SLOT_##left][LS_SLOT_##right] = leaf_##left##_##right,
static ls_leaf *const leaves[LS_SLOTS][LS_SLOTS] = {EACH_PAIR(LIST)};

void ls_map_run(const ls_map *map, const ls_machine *machine) {
    const ls_slot *slots = map->plan->slots;
    job j; // The job is too large to zero on every call.
    j.map = map;
    j.kernels = machine->kernels;
    j.streams = ls_machine_streams(machine, map->plan->count) && map->out != map->left &&
                map->out != map->right;
    bool gathers = false;
    for (ls_side side = LS_LEFT; side <= LS_RIGHT; side++) {
        ls_source *source = side == LS_LEFT ? &j.left : &j.right;
        if (slots[side] != LS_SLOT_WALKED)
            continue;
        ls_source_open(source, side == LS_LEFT ? map->left : map->right, map->plan, side, machine);
        gathers |= source->is_gathered;
    }
    bool has_plain_rows = map->plan->row_count > 1 && !gathers && !j.streams;
    ls_build(map->plan->count, machine,
             has_plain_rows ? run_rows : leaves[slots[LS_LEFT]][slots[LS_RIGHT]], &j);
}
