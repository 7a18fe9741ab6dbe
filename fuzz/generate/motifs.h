/* A *motif* is a small graph of the kind that optimisers look for: a block of a model, an expanded
 * composite, or a few ops in a row. Most are then perturbed. */
#pragma once

#include "fuzz/generate/motif_plan.h"

/* Both append a graph that reads no earlier node, and whose tensors all have cells, but at most
 * `cells`. Otherwise they return false and leave the draft as it was. */

/* Adds the next motif of the plan that the profile allows, or a window of the profile's `model`. */
bool add_motif(draft *d, int64_t cells);

/* Adds this one, with that many perturbations or fewer. */
bool add_planned_motif(draft *d, const planned_motif *plan, int64_t cells, int perturbations);
