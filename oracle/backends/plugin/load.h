/* Plugins on disk. NAME.so is the plain build, and NAME.BUILD.so beside it is one for a sanitizer
 * or an engine. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/error.h"
#include "oracle/support/files.h"

/* Whether a backend's name is the path of a plugin. */
bool names_a_plugin(const char *name);

path plugin_build_path(const char *plain, const char *build);

/* Appends the plain build's digest to another build, where the loader ignores it. Files' times
 * would not survive a copy. */
bool plugin_stamp_build(const char *plain, const char *build_file);

/* Whether the build exists, and is stamped with the digest of the current plain build. */
bool plugin_has_build(const char *plain, const char *build);

/* Loads `build`, or the plain one if there is none. */
backend *plugin_load(const char *plain, const char *build, case_error *error);

/* A symbol of the last plugin that was loaded, or NULL. */
void *plugin_symbol(const char *name);
