#pragma once

#include <stddef.h>

/* Sorts `count` > 0 numbers and returns their median: for an even count, the greater middle one. */
double median_of(double *numbers, size_t count);
