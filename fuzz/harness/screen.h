/* A quick test that spares most large examples the work of finding their allowed words. */
#pragma once

#include "lib/tensor/tensor.h"

/* Whether each cell is within a few roundings of the reference's, on the scale of that cell or of
 * its row. If not, the result may still be allowed. */
bool is_close_to(const ls_tensor *reference, const float *cells);
