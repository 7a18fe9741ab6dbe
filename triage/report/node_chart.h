/* Each node's error along a model, as a picture. */
#pragma once

#include <stdio.h>

#include "oracle/check/nodes.h"

/* Draws the errors as shares of what is allowed, with the whole graph's last if it was judged by
 * its spread. After a fault, a second chart shows how far it has moved each value. */
void draw_nodes(FILE *out, const node_row *rows, size_t count, const model_summary *model);

/* Writes a table of the faulty nodes, and of the sound ones that came closest to their limit. */
void tabulate_nodes(FILE *out, const node_row *rows, size_t count);
