#include "fuzz/harness/screen.h"

#include "oracle/contract/allowed.h"

enum {
    F32_ROUNDINGS = 64,
    NARROW_ROUNDINGS = 3,
};

/* The mean of the magnitudes, which one large cell moves less than it does their mean square. */
static double scale_of(const float *row, int64_t length) {
    double total = 0;
    for (int64_t i = 0; i < length; i++)
        total += isfinite(row[i]) ? fabsf(row[i]) : 0;
    return total / (double)length;
}

bool is_close_to(const ls_tensor *reference, const float *cells) {
    const ls_shape *shape = &reference->shape;
    if (!ls_is_float(shape->type))
        return memcmp(reference->cells, cells, (size_t)reference->count * sizeof *cells) == 0;
    double share =
        roundoff_of(shape->type) * (shape->type == LS_F32 ? F32_ROUNDINGS : NARROW_ROUNDINGS);
    int64_t length = shape->rank > 0 ? shape->extents[shape->rank - 1] : 1;
    for (int64_t first = 0; first < reference->count; first += length) {
        const float *wanted = reference->cells + first;
        const float *got = cells + first;
        double scale = scale_of(wanted, length);
        for (int64_t i = 0; i < length; i++) {
            bool is_close =
                isfinite(wanted[i])
                    ? fabs((double)got[i] - wanted[i]) <= share * greater(fabsf(wanted[i]), scale)
                    : got[i] == wanted[i] || (isnan(got[i]) && isnan(wanted[i]));
            if (!is_close)
                return false;
        }
    }
    return true;
}
