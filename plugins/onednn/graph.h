/* Running a graph on oneDNN, a primitive at a time. */
#pragma once

#include <lockstep/plugin.h>

/* While this is set, each node gets a primitive of its own. */
extern int is_fusion_off;

/* Unless `block` is 0, it is 8 or 16, and each source of rank 3 to 5 is first reordered into
 * blocks of so many channels. */
ls_plugin_status run_graph(ls_plugin_call *call, int block);
