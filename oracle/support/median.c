#include "oracle/support/median.h"

#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, ascending);
    return numbers[count / 2];
}
