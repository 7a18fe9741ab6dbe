#pragma once

#include <stddef.h>

/* Of `count` > 0 numbers, which it sorts. Of two in the middle, the greater. */
double median_of(double *numbers, size_t count);
