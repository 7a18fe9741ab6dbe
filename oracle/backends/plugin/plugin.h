/* A plugin's declaration, made into a backend. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/error.h"

/* Returns NULL if the declaration is invalid. The backend lasts as long as the process. */
backend *plugin_backend_for(const ls_plugin *plugin, case_error *error);
