/* What a Resize means on one axis: where each new cell lies, and which old cells make it. */
#pragma once

#include "lib/ir/key.h"

/* Each is in the order of the names that resize.c has for it. */
typedef enum interpolation {
    NEAREST,
    LINEAR,
    CUBIC
} interpolation;
typedef enum rounding {
    TIE_DOWN,
    TIE_UP,
    DOWN,
    UP
} rounding;
typedef enum transformation {
    HALF_PIXEL,
    HALF_PIXEL_SYMMETRIC,
    PYTORCH_HALF_PIXEL,
    ALIGN_CORNERS,
    ASYMMETRIC,
    TF_HALF_PIXEL,
    TF_CROP,
} transformation;

typedef struct resampling {
    interpolation mode;
    rounding nearest;
    transformation coordinates;
    bool antialiases, excludes_outside;
    double cubic_a;
} resampling;

typedef struct resampled_axis {
    int64_t extent, size; /* before and after */
    /* The scale is a fraction, so that a place which is a tie comes out as one. */
    double scale_top, scale_bottom;
    double crop_start, crop_end;
} resampled_axis;

/* In old cells, from the centre of the first. */
double resampled_place(const resampling *r, const resampled_axis *axis, int64_t cell);

/* How many old cells make a new one. */
int64_t tap_count(const resampling *r, const resampled_axis *axis);

/* Writes the positions of those cells, as i64s, and their weights. */
void find_taps(const resampling *r, const resampled_axis *axis, int64_t cell, float *positions,
               float *weights);

/* Whether a kernel that computes in F32 must arrive at the very same cells and weights. */
bool has_exact_taps(const resampling *r, const resampled_axis *axis);

bool leaves_axis_alone(const resampling *r, const resampled_axis *axis);

/* Whether our `resize` with these coordinates does the same on this axis. */
bool is_our_resize(const resampling *r, const resampled_axis *axis, ls_coordinates coordinates);
