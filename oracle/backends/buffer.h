/* A tensor of words, placed in memory as `setup` asks, with margins that show a stray write. */
#pragma once

#include "lib/tensor/tensor.h"
#include "oracle/backends/region.h"

/* A signalling NaN that arithmetic never yields. Every cell of a new buffer holds it. */
#define UNWRITTEN_WORD 0x7fa0deadU

/* What a Python runtime's new memory holds, by glibc's MALLOC_PERTURB_. */
#define FRESH_MEMORY_WORD 0x5a5a5a5aU

/* A zeroed buffer is closed. */
typedef struct buffer {
    ls_tensor *tensor;
    region memory;
} buffer;

/* Fails when out of memory. Close the buffer either way. */
bool buffer_open(buffer *placed, const ls_shape *shape, placing where);
void buffer_close(buffer *placed);

/* Copies in a row-major tensor of the same shape. */
void buffer_fill(buffer *placed, const ls_tensor *value);
