/* A Python object as the subject of the harness, which runs without the GIL. */
#pragma once

#include <Python.h>

#include "fuzz/harness/subject.h"

typedef struct python_host {
    PyObject *object; /* A `Host` of python/lockstep/_native.pyi. */
    size_t dim_count;
    PyThreadState *thread; /* While the GIL is released. */
} python_host;

/* The callbacks of a subject whose context is a python_host. If the object raises, they reply
 * REPLY_STOP and leave the exception set. */
reply host_graph_at(void *context, const int64_t *sizes, bool has_gradients, char **text);
reply host_call(void *context, const function_call *request);
