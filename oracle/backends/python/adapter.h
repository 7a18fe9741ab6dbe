/* A Python adapter as a backend. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/error.h"
#include "oracle/support/files.h"

/* The file that FILE.py[:OPTIONS] or a built-in NAME[:OPTIONS] stands for, or an empty path.
 * `*options` points into the name. */
path adapter_file(const char *name, const char **options);

/* Starts the adapter's Python host. The backend lasts as long as the process. */
backend *adapter_load(const char *name, case_error *error);

/* The group of the features that say why an adapter could not name its own. */
#define FEATURES_FAILED "features() failed"
