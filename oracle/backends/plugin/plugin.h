/* A plugin's declaration, made into a backend. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/error.h"

/* These return NULL if the declaration is invalid. The backend is one allocation. */
backend *plugin_backend_for_v2(const ls_plugin_v2 *plugin, case_error *error);
backend *plugin_backend_for(const ls_plugin *plugin, case_error *error);
