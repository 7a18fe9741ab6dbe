/* An example: the arguments of one call of a function under test. */
#pragma once

#include "oracle/case/case.h"

enum {
    MOST_INPUTS = 64, /* A function's arguments and cotangents together. */
};

/* How an input lies in memory. A zeroed one is row-major. */
typedef struct input_layout {
    source_layout rows;
    int64_t gap;       /* The unused cells after each cell of the innermost axis. */
    int64_t offset;    /* The unused cells before the first. */
    unsigned expanded; /* Bit k is set if axis k has a stride of 0. */
} input_layout;

static inline bool layouts_alike(const input_layout *a, const input_layout *b) {
    return layouts_equal(&a->rows, &b->rows) && a->gap == b->gap && a->offset == b->offset &&
           a->expanded == b->expanded;
}

typedef struct example_input {
    ls_shape shape;
    domain values;
    int64_t ignored; /* Unless this is 0, an index may have this value outside its range. */
    int64_t count;
    float *cells; /* In row-major order, whatever the layout. */
    input_layout layout;
    bool is_plain; /* Its cells are, or could as well be, those that tests usually have. */
} example_input;

typedef struct example {
    int64_t sizes[CASE_MAX_DIMS]; /* The value of each dim. */
    bool has_gradients;           /* If so, the last inputs are cotangents. */
    uint64_t seed;                /* What the data was drawn from. */
    size_t input_count;
    example_input inputs[MOST_INPUTS];
} example;

/* What an example may hold that a kernel need not support. A set of them has a bit for each. */
enum {
    HAZARD_NAN = 1 << 0,
    HAZARD_INFINITY = 1 << 1,
    HAZARD_HUGE = 1 << 2,
    HAZARD_STRIDES = 1 << 3,
    HAZARD_OFFSET = 1 << 4,
    HAZARDS_OF_VALUES = HAZARD_NAN | HAZARD_INFINITY | HAZARD_HUGE,
};

#define MOST_MODERATE 1e4F /* A finite float that is larger is huge. */

/* An input with a range has no hazards of values, since its user has asked for them. */
unsigned hazard_of_cell(const example_input *input, float cell);
unsigned hazards_of_input(const example_input *input);
unsigned hazards_of(const example *e);

example *example_new(void);
example *example_copy(const example *e);
void example_free(example *e);

/* Appends a row-major input whose cells are all zero words. */
example_input *example_add(example *e, const ls_shape *shape, domain values);

/* The cell nearest to a number that the input may hold. */
float nearest_cell(const example_input *input, double number);

/* Makes the cells along each expanded axis equal to the first of them. */
void repeat_along_expanded(example_input *input);

/* Which cells of an axis stay when it gets shorter. */
typedef enum kept_end {
    KEEP_FIRST,
    KEEP_LAST,
} kept_end;

/* Gives `to` the layout of `from`, if they have one rank. */
void carry_layout(example_input *to, const example_input *from);

/* Gives `to` the cells of `from`, cut off or repeated along each axis. */
void carry_cells(example_input *to, const example_input *from, kept_end kept);
