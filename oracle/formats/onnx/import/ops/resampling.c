#include "oracle/formats/onnx/import/ops/resampling.h"

#include "lib/ir/ops/resize.h"

#include <math.h>

double resampled_place(const resampling *r, const resampled_axis *axis, int64_t cell) {
    double i = (double)cell;
    double extent = (double)axis->extent;
    double top = axis->scale_top;
    double bottom = axis->scale_bottom;
    double length = extent * top / bottom; // The size, before it is made a whole number.
    double centred = ((2 * i + 1) * bottom - top) / (2 * top);
    double crop = (axis->crop_end - axis->crop_start) * (extent - 1);
    switch (r->coordinates) {
    case HALF_PIXEL:
        break;
    case HALF_PIXEL_SYMMETRIC:
        return centred + extent / 2 * (1 - (double)axis->size / length);
    case PYTORCH_HALF_PIXEL:
        return axis->size > 1 ? centred : 0;
    case ALIGN_CORNERS:
        return axis->size > 1 ? i * (extent - 1) / (length - 1) : 0;
    case ASYMMETRIC:
        return i * bottom / top;
    case TF_HALF_PIXEL:
        return (2 * i + 1) * bottom / (2 * top);
    case TF_CROP:
        return axis->crop_start * (extent - 1) +
               (axis->size > 1 ? i * crop / (length - 1) : crop / 2);
    }
    return centred;
}

static double inside(const resampled_axis *axis, double place) {
    return fmin(fmax(place, 0), (double)axis->extent - 1);
}

static double rounded(rounding way, double place) {
    return way == TIE_DOWN ? ceil(place - 0.5)
           : way == TIE_UP ? floor(place + 0.5)
           : way == DOWN   ? floor(place)
                           : ceil(place);
}

/* Against aliasing, the filter widens as much as the axis shrinks. */
static double filter_stretch(const resampling *r, const resampled_axis *axis) {
    return r->antialiases ? fmax(1, axis->scale_bottom / axis->scale_top) : 1;
}

/* A triangle, or Keys's cubic. */
static double filter_at(const resampling *r, double distance) {
    double d = fabs(distance);
    double a = r->cubic_a;
    if (r->mode == LINEAR)
        return fmax(1 - d, 0);
    if (d <= 1)
        return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? a * (d - 1) * (d - 2) * (d - 2) : 0;
}

int64_t tap_count(const resampling *r, const resampled_axis *axis) {
    if (r->mode == NEAREST)
        return 1;
    return 2 * (int64_t)ceil((r->mode == CUBIC ? 2 : 1) * filter_stretch(r, axis));
}

static double weight_of(const resampling *r, const resampled_axis *axis, double place,
                        double position) {
    if (r->excludes_outside && inside(axis, position) != position)
        return 0;
    return filter_at(r, (position - place) / filter_stretch(r, axis));
}

void find_taps(const resampling *r, const resampled_axis *axis, int64_t cell, float *positions,
               float *weights) {
    double place = resampled_place(r, axis, cell);
    if (r->mode == NEAREST) {
        positions[0] = ls_integer_cell((int64_t)inside(axis, rounded(r->nearest, place)));
        weights[0] = 1;
        return;
    }
    int64_t count = tap_count(r, axis);
    double first = floor(place) + 1 - (double)count / 2;
    double total = 0;
    for (int64_t tap = 0; tap < count; tap++)
        total += weight_of(r, axis, place, first + (double)tap);
    for (int64_t tap = 0; tap < count; tap++) {
        positions[tap] = ls_integer_cell((int64_t)inside(axis, first + (double)tap));
        weights[tap] =
            total == 0 ? 0 : (float)(weight_of(r, axis, place, first + (double)tap) / total);
    }
}

static bool is_exact_at(const resampling *r, const resampled_axis *axis, double place,
                        bool steps_exactly) {
    bool is_exact = steps_exactly && place == (float)place;
    if (r->mode == NEAREST && r->coordinates != TF_CROP) {
        double doubt = 0x1p-21 * (fabs(place) + 1);
        return is_exact || inside(axis, rounded(r->nearest, place - doubt)) ==
                               inside(axis, rounded(r->nearest, place + doubt));
    }
    // A cubic of a multiple of 1/64 still fits in a word.
    return is_exact && place * 64 == floor(place * 64);
}

bool has_exact_taps(const resampling *r, const resampled_axis *axis) {
    double step = resampled_place(r, axis, 1) - resampled_place(r, axis, 0);
    bool steps_exactly = step == 0 || step == ldexp(1, ilogb(step));
    bool is_exact = r->mode == NEAREST || (filter_stretch(r, axis) == 1 && !r->excludes_outside &&
                                           r->cubic_a * 4 == floor(r->cubic_a * 4));
    for (int64_t cell = 0; is_exact && cell < axis->size; cell++)
        is_exact = is_exact_at(r, axis, resampled_place(r, axis, cell), steps_exactly);
    return is_exact;
}

bool leaves_axis_alone(const resampling *r, const resampled_axis *axis) {
    return axis->size == axis->extent && axis->scale_top == axis->scale_bottom &&
           (r->coordinates != TF_CROP || (axis->crop_start == 0 && axis->crop_end == 1));
}

/* A scale such as 1/3 is an F32 in the model, so a linear place may be off by its rounding. */
bool is_our_resize(const resampling *r, const resampled_axis *axis, ls_coordinates coordinates) {
    if (leaves_axis_alone(r, axis))
        return true;
    if (r->mode == CUBIC || r->coordinates == TF_CROP || tap_count(r, axis) > 2)
        return false;
    ls_attrs attrs = {.of[LS_KEY_COORDINATES].integer = coordinates};
    for (int64_t cell = 0; cell < axis->size; cell++) {
        ls_fraction exact = ls_resized_place(&attrs, axis->extent, axis->size, cell);
        double ours = inside(axis, (double)exact.numerator / (double)exact.denominator);
        double theirs = inside(axis, resampled_place(r, axis, cell));
        if (r->mode == LINEAR ? fabs(ours - theirs) > 0x1p-24 * (ours + 1)
                              : rounded(coordinates == LS_ASYMMETRIC ? DOWN : TIE_UP, ours) !=
                                    rounded(r->nearest, theirs))
            return false;
    }
    return true;
}
