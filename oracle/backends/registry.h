/* Every backend that can be named. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/error.h"

/* Finds one of Lockstep's own backends by its name in any letter case, or returns NULL. */
const backend *own_backend_named(const char *name);

/* Any backend, or NULL. A foreign one is loaded when it is first asked for, and must be named by a
 * path that has a `/`. `build` is the build of a plugin that suits this program. */
const backend *backend_named(const char *name, const char *build, case_error *error);
