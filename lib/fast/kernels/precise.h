/* exp, sigmoid, log and tanh, computed to about 90 bits and rounded once. They serve the rare cell
 * whose rounding the vector code leaves in doubt. `estimate` is the result to within 2^-36, and
 * only log uses it. */
#pragma once

/* For these two, `x` must be between -110 and 90. */
float ls_precise_exp(float x, double estimate);
float ls_precise_sigmoid(float x, double estimate);

/* `x` must be finite and above zero. */
float ls_precise_log(float x, double estimate);

/* `x` must be from 2^-13 to 10. Below that, tanh x is so near to x that it is never in doubt. */
float ls_precise_tanh(float x, double estimate);
