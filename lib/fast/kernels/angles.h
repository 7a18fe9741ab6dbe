/* The parts of sin and cos that take one cell at a time. Every `x` must be finite. */
#pragma once

#include <stdbool.h>

/* The angle from -pi/2 to pi/2 whose sine is sin x, or cos x, with a relative error below 2^-51.
 * |x| must be at least 1. */
double ls_reduced_angle(float x, bool is_cosine);

/* These are as the functions of precise.h. */
float ls_precise_sin(float x, double estimate);
float ls_precise_cos(float x, double estimate);
