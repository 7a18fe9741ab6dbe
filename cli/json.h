/* `oracle diff --json`. docs/oracle.md gives the format. */
#pragma once

#include "cli/result.h"

/* These write one JSON document to stdout, as the results come. */
void json_begin(const work_order *order, const panel *judges);
void json_add(const case_result *result, bool first);
void json_end(const tally *counts, int status);
