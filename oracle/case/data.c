#include "oracle/case/data.h"

#include "lib/tensor/word.h"
#include "oracle/case/packed.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *const data_keywords[DATA_KINDS] = {"", "cycle", "iota", "bits", "uniform", "file"};

uint64_t splitmix64(uint64_t seed, uint64_t index) {
    uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

int64_t data_count(const case_data *data, int64_t count) {
    int64_t listed = (int64_t)data->words.length;
    if (data->kind == DATA_LISTED && listed != count)
        return listed;
    if (data->kind == DATA_CYCLE && listed == 0 && count > 0)
        return 0;
    if (data->kind == DATA_FILE && data->file->bytes && data->file->count < count)
        return data->file->count;
    for (size_t i = 0; i < data->patch_count; i++) {
        int64_t index = data->patches[i].index;
        if (index >= count)
            return index < INT64_MAX ? index + 1 : index;
    }
    return count;
}

static float unpatched_cell(const case_data *data, domain values, uint64_t index) {
    bool is_plain = values.type == LS_F32 && !values.has_range;
    switch (data->kind) {
    case DATA_LISTED:
        return data->words.items[index];
    case DATA_CYCLE:
        return data->words.items[index % data->words.length];
    case DATA_BITS:
        return is_plain ? ls_cell_of((uint32_t)(splitmix64(data->seed, index) >> 32))
                        : domain_bits(values, splitmix64(data->seed, index));
    case DATA_UNIFORM:
        return is_plain ? (float)(splitmix64(data->seed, index) >> 40) * 0x1p-23F - 1
                        : domain_uniform(values, splitmix64(data->seed, index));
    default:
        return is_plain ? (float)index : domain_iota(values, index);
    }
}

/* The file's pages are given back afterwards, so that a model's weights are not held twice. */
static void fill_from_file(const char *bytes, ls_type type, int64_t count, int64_t turn,
                           float *cells) {
    unpack_cells(type, bytes + packed_size(type, turn), count - turn, cells);
    unpack_cells(type, bytes, turn, cells + count - turn);
    size_t lead = (uintptr_t)bytes % (size_t)getpagesize();
    madvise((char *)bytes - lead, packed_size(type, count) + lead, MADV_DONTNEED);
}

void data_fill(const case_data *data, domain values, int64_t count, int64_t run, float *cells) {
    if (count == 0)
        return;
    int64_t turn = run % count;
    if (data->kind == DATA_FILE)
        fill_from_file(data->file->bytes, values.type, count, turn, cells);
    else if (data->kind == DATA_LISTED && turn == 0)
        memcpy(cells, data->words.items, (size_t)count * sizeof *cells);
    else
        for (int64_t i = 0; i < count; i++)
            cells[i] = unpatched_cell(data, values,
                                      (uint64_t)(i + turn < count ? i + turn : i + turn - count));
    for (size_t i = 0; i < data->patch_count; i++)
        cells[(data->patches[i].index + count - turn) % count] = data->patches[i].word;
}
