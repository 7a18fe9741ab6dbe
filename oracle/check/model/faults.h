/* Following the faults that a walk has found through the nodes after them. */
#pragma once

#include "oracle/check/model/part.h"

typedef struct fault_trail {
    const check_options *options;
    ls_tensor *const *own; /* By index: the backend's values. */
    /* What they would be without the faults found so far. Where no fault has reached, both hold the
     * same tensor. */
    ls_tensor **mended;
    cutter from_mended;
} fault_trail;

/* Fails when out of memory. Close the trail either way, and before the backend's values are freed.
 */
bool trail_open(fault_trail *trail, const check_options *options, const cutter *from_own);
void trail_close(fault_trail *trail);

/* Call this before the backend's value at an index is freed. */
void trail_forget(fault_trail *trail, size_t index);

/* Notes in the row how far the faults move a unit's results. `judged` is the unit as a part, with
 * the reference's values on the backend's operands. */
void follow_faults(fault_trail *trail, const unit *through, const part *judged, node_row *row);
