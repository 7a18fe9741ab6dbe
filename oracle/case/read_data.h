/* The data of a source. */
#pragma once

#include "oracle/case/parser.h"

/* A file is only named here. oracle/formats/data_files.h finds and maps it. */
bool parse_data(parser *p, case_data *data);
