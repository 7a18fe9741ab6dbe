/* The ops on integers and bools. */
#pragma once

#include "lib/ref/scalar.h"

/* One cell of an op in LS_EACH_INTEGER_ELEMENTWISE. */
float ls_ref_integer_cell(ls_op op, ls_ref_operands in);
