/* The statement that names an extent. */
#pragma once

#include "oracle/case/parser.h"

/* Reads `dim NAME=N ...`, and adds the dim to the parser's case. */
bool read_dim(parser *p);
