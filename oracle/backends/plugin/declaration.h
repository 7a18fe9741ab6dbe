/* What a plugin declares, in either interface, checked and brought into one form. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/case/error.h"

typedef struct plugin_entry {
    ls_op op;
    ls_plugin_function *kernel;
    op_support of;
} plugin_entry;

typedef struct plugin_backend {
    backend base;
    support declared;
    ls_plugin_v2 plugin; /* A copy, with `entries` in place of its ops. */
    unsigned takes; /* The LS_TAKES_ flags that all its ops share, which apply to whole graphs. */
    plugin_entry entries[];
} plugin_backend;

/* These fill in all but `base`, and return NULL if the declaration is invalid. */
plugin_backend *read_declaration_v1(const ls_plugin *given, case_error *error);
plugin_backend *read_declaration_v2(const ls_plugin_v2 *given, case_error *error);

/* Finds the entry that takes a node, and returns NULL. If there is none, returns a phrase for what
 * the plugin does not take. */
const char *find_entry(const plugin_backend *owner, const ls_graph *graph, const ls_node *node,
                       const plugin_entry **found);
