/* Keeping a long campaign within bounds: its memory, its logs and its processes. */
#pragma once

#include "fuzz/campaign/state.h"

/* Makes this process the parent of any descendant that loses its own, so that none gets away. */
void adopt_orphans(void);

/* Restarts each fuzzer that has grown too large, with all that it has started, and reaps the
 * orphans that have exited. */
void watch_processes(campaign *c);

/* Shares AFL++'s finds, and empties logs that have grown long. */
void tend_files(campaign *c);

/* Kills whatever is left of all that the campaign has started. */
void kill_descendants(void);
