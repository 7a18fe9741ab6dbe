/* The data of an input, a param or a const: a recipe for its cells. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum data_kind {
    DATA_LISTED,
    DATA_CYCLE,
    DATA_IOTA,
    DATA_BITS,
    DATA_UNIFORM,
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

typedef struct case_data {
    data_kind kind;
    word_list words; /* listed and cycle */
    uint64_t seed;   /* bits and uniform */
    size_t patch_count;
    const patch *patches; /* applied in order */
} case_data;

/* Output number `index` of SplitMix64 started from `seed`. */
uint64_t splitmix64(uint64_t seed, uint64_t index);

/* Returns `count` if the data fits a tensor with that many cells, and otherwise the number of cells
 * that the data requires. */
int64_t data_count(const case_data *data, int64_t count);

/* Writes the `count` cells, which the data must fit, as run number `run` sees them. */
void data_fill(const case_data *data, int64_t count, int64_t run, float *cells);
