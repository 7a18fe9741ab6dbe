/* The data of an input, a param or a const: a recipe for its cells. */
#pragma once

#include "oracle/case/domain.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum data_kind {
    DATA_LISTED,
    DATA_CYCLE,
    DATA_IOTA,
    DATA_BITS,
    DATA_UNIFORM,
    DATA_FILE,
    DATA_KINDS,
} data_kind;

/* The keyword that starts each kind; empty for listed data. */
extern const char *const data_keywords[DATA_KINDS];

typedef struct word_list {
    size_t length;
    const float *items;
} word_list;

typedef struct patch {
    int64_t index;
    float word;
} patch;

/* Cells that lie in a file, packed and in row-major order. */
typedef struct data_file {
    const char *path;
    const char *tensor; /* The name within a .safetensors file, or NULL. */
    int64_t offset;     /* In bytes, or -1 if the file's own header says where the cells are. */
    const char *bytes;  /* The cells, which need not be aligned. NULL until the file is mapped. */
    int64_t count;      /* How many there are. A smaller tensor takes the first of them. */
} data_file;

typedef struct case_data {
    data_kind kind;
    word_list words; /* listed and cycle */
    uint64_t seed;   /* bits and uniform */
    size_t patch_count;
    const patch *patches; /* applied in order */
    const data_file *file;
} case_data;

/* Whether the cells are just those of a file, so that another process can map them instead. */
static inline bool data_is_plain_file(const case_data *data) {
    return data->kind == DATA_FILE && data->patch_count == 0;
}

/* Output number `index` of SplitMix64 started from `seed`. */
uint64_t splitmix64(uint64_t seed, uint64_t index);

/* Returns `count` if the data fits a tensor with that many cells, and otherwise the number of cells
 * that the data requires. */
int64_t data_count(const case_data *data, int64_t count);

/* Writes the `count` cells, which the data must fit, as run number `run` sees them. A file must
 * have been mapped. */
void data_fill(const case_data *data, domain values, int64_t count, int64_t run, float *cells);
