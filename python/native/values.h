/* The harness's structures as Python values, and back. python/lockstep/_native.pyi gives their
 * types. Each function returns NULL or false with an exception set. */
#pragma once

#include <Python.h>

#include "fuzz/harness/examine.h"

PyObject *integers_to_python(const int64_t *items, size_t count);

/* Reads at most `most` integers from a sequence. Returns how many, or -1. */
Py_ssize_t integers_from_python(PyObject *sequence, int64_t *items, size_t most);

PyObject *example_to_python(const example *e, size_t dim_count);

/* Fills in an example that has no inputs yet. */
bool example_from_python(PyObject *value, example *e);

PyObject *examination_to_python(const examination *result, size_t dim_count);
