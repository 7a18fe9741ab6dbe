/* The functions, computed to about 90 bits and rounded once. They serve the rare cell whose
 * rounding the vector code leaves in doubt. `estimate` is the result to within 2^-36, and only log
 * uses it. */
#pragma once

#include <stdbool.h>

/* For these two, `x` must be between -110 and 90. */
float ls_precise_exp(float x, double estimate);
float ls_precise_sigmoid(float x, double estimate);

/* `x` must be finite and above zero. */
float ls_precise_log(float x, double estimate);

/* `x` must be from 2^-13 to 10. Below that, tanh x is so near to x that it is never in doubt. */
float ls_precise_tanh(float x, double estimate);

/* `x` must be from -4 to 4. */
float ls_precise_erf(float x, double estimate);

/* `x` must be above zero, and x^y from e^-110 to e^110. A power that lies exactly halfway between
 * two floats goes to the even one. With `to_odd`, an inexact result goes to the odd float instead,
 * which can then be rounded again, to a narrower type. */
float ls_precise_pow(float x, float y, bool to_odd);
