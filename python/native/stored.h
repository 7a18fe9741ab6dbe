#pragma once

#include <Python.h>

/* `stored_body` of python/lockstep/_native.pyi. */
PyObject *stored_body_function(PyObject *module, PyObject *arguments);
