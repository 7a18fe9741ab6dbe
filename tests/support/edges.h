/* Finds where a contract's allowed words end, by pinning the scalar `y` of a graph. */
#pragma once

#include "tests/support/support.h"

check_terms terms_of(const char *statements);

/* The verdict on a graph whose `y` is pinned to `word`. */
verdict verdict_on(const char *statements, const char *graph, const char *word);

typedef struct edge {
    const char *contract, *graph, *inside, *outside;
} edge;

/* Each contract must allow the word `inside`, and refuse the word `outside`. */
void check_edges(const edge *samples, size_t count);
