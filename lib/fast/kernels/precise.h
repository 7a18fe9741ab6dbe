/* The functions to about 90 bits, rounded once: for the rare cell whose rounding the vector code
 * leaves in doubt. `estimate` is the result to within 2^-36, and only log has a use for it. */
#pragma once

/* For `x` between -110 and 90. */
float ls_precise_exp(float x, double estimate);
float ls_precise_sigmoid(float x, double estimate);

/* For a finite `x` above zero. */
float ls_precise_log(float x, double estimate);

/* For `x` from 2^-13 to 10. Below that, tanh x is so near to x that it is never in doubt. */
float ls_precise_tanh(float x, double estimate);
