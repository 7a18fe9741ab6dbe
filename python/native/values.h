/* The harness's structures as Python values, and back. python/lockstep/_native.pyi gives their
 * types. Each function returns NULL or false with an exception set. */
#pragma once

#include <Python.h>

#include "fuzz/harness/examine.h"

/* Steals `item`. On failure it frees the tuple too. */
PyObject *with_item(PyObject *tuple, size_t index, PyObject *item);

PyObject *integers_to_python(const int64_t *items, size_t count);

/* Reads at most `most` integers from a sequence. Returns how many, or -1. */
Py_ssize_t integers_from_python(PyObject *sequence, int64_t *items, size_t most);

bool shape_from_python(const char *type, PyObject *extents, ls_shape *shape);

PyObject *example_to_python(const example *e, size_t dim_count);

/* Fills in an example that has no inputs yet. */
bool example_from_python(PyObject *value, example *e);

PyObject *examination_to_python(const examination *result, size_t dim_count);
