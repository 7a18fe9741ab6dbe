/* pow, which has too many operands to try them all, and whose result may be an exact tie. */
#pragma once

#include "lib/tensor/type.h"

/* base^exponent, with the special cases of C99, rounded once to a float type. */
float ls_ref_power(ls_type type, float base, float exponent);
