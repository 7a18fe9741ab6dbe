/* The switches that a plugin may export. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/error.h"

/* Gives the backend those of the plugin that was loaded last, if it has any. */
bool plugin_add_switches(backend *made, case_error *error);
