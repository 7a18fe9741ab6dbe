/* Drawing inputs, params and consts. */
#pragma once

#include "fuzz/generate/draft.h"

/*
 * Draws a word, special or ordinary as the profile says. It is often related to one drawn lately,
 * so that equal, opposite and neighbouring operands meet.
 */
float random_word(draft *d, domain values);

domain random_domain(draft *d, ls_type type);

case_data random_data(draft *d, domain values, int64_t cells);

/* Draws data with the same foldable constant in every cell. */
case_data identity_data(draft *d, domain values);

/* A cycle of one word of each class that the type has. */
case_data class_data(draft *d, domain values);

/* Draws one of some cells, often near an end. */
int64_t random_cell(dice *d, int64_t cells);

/* The source whose cells a node holds, perhaps in other places, if its data may be redrawn. */
case_node *source_behind(draft *d, int64_t id);

/* Gives the source a cycle of this length, and returns its words to be filled in. */
float *start_cycle(draft *d, case_node *source, size_t length);

/* Gives the data copies of its words and patches, which may then be changed. */
void own_data(draft *d, case_data *data);

/* Makes data that was for another type or range fit this domain. */
void retype_data(draft *d, case_data *data, ls_type from, domain values);

/* Sets one more cell, mostly near an end, to a special word. */
void patch_data(draft *d, domain values, case_data *data, int64_t cells);

/* Makes data that was for another tensor fit this many cells, and keeps its text short. */
void refit_data(draft *d, case_data *data, int64_t cells);

/* An adapter may spell out a const in its source code, so a large one would outlast the timeout. */
bool may_be_const(const draft *d, const ls_shape *shape);

/* Adds the input if there is none yet, and otherwise a param or a const. Returns its id or -1. */
int64_t add_source(draft *d, const ls_shape *shape, domain values, bool is_const, case_data data);
int64_t add_typed_source(draft *d, const ls_shape *shape, ls_type type);

/* The same, with the draft's main type. */
int64_t add_random_source(draft *d, const ls_shape *shape);

/* Adds a smaller source, and a broadcast of it to this shape. Returns the id of that, or -1 and
 * leaves the draft as it was. */
int64_t add_stretched_source(draft *d, const ls_shape *shape, ls_type type);
