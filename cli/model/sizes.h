/* The sizes at which a model with symbolic extents is run. */
#pragma once

#include "oracle/formats/onnx/origin/inputs.h"

/* A model need not take every size, so each round has several guesses, to be tried in order. */
enum {
    SIZE_ROUNDS = 3,
    SIZE_GUESSES = 4,
};

/* Fills in a --dim for each extent. Returns false if an earlier guess was the same. */
bool guess_sizes(const open_extent *extents, size_t count, int round, int guess, binding *dims);
