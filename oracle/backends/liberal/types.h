/* The liberties that `liberal` takes with types other than F32. */
#pragma once

#include "oracle/backends/liberal/arithmetic.h"

/* Rounds an F32 result for a tensor of a narrow float type. */
float liberal_stored(liberal_choices *w, ls_type type, float word);

/* What the next op reads of that result: the stored cell, or the result with all its precision. */
term liberal_passed_on(liberal_choices *w, term wide, float stored);

/* `exact` is the reference's result for the cell `from`. */
float liberal_cast(liberal_choices *w, ls_type from_type, float from, ls_type to_type, float exact);
