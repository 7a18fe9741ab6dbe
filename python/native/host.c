#include "python/native/host.h"

#include "oracle/case/packed.h"
#include "python/native/values.h"

static reply leave_python(python_host *host, PyObject *answer, reply given) {
    Py_XDECREF(answer);
    bool has_raised = PyErr_Occurred() != NULL;
    host->thread = PyEval_SaveThread();
    return has_raised ? REPLY_STOP : given;
}

reply host_graph_at(void *context, const int64_t *sizes, bool has_gradients, char **text) {
    python_host *host = context;
    PyEval_RestoreThread(host->thread);
    PyObject *answer = PyObject_CallMethod(host->object, "graph_at", "NN",
                                           integers_to_python(sizes, host->dim_count),
                                           PyBool_FromLong(has_gradients));
    const char *bytes = answer && answer != Py_None ? PyBytes_AsString(answer) : NULL;
    if (bytes && !(*text = strdup(bytes)))
        PyErr_NoMemory();
    return leave_python(host, answer, bytes ? REPLY_DONE : REPLY_DECLINED);
}

static void take_results(PyObject *list, const function_call *request) {
    for (size_t i = 0; i < request->result_count; i++) {
        ls_tensor *result = request->results[i];
        PyObject *item = PyList_GetItem(list, (Py_ssize_t)i);
        char *bytes;
        Py_ssize_t length;
        if (!item || PyBytes_AsStringAndSize(item, &bytes, &length) != 0)
            return;
        if ((size_t)length != packed_size(result->shape.type, result->count)) {
            PyErr_Format(PyExc_RuntimeError, "the graph and its description differ on result %zu",
                         i);
            return;
        }
        unpack_cells(result->shape.type, bytes, result->count, result->cells);
    }
}

/* A fault with no kind is a call that was declined. */
static reply take_fault(PyObject *pair, fault *found) {
    const char *kind = "";
    const char *message = "";
    PyArg_ParseTuple(pair, "ss", &kind, &message);
    snprintf(found->kind, sizeof found->kind, "%s", kind);
    snprintf(found->message, sizeof found->message, "%s", message);
    return kind[0] ? REPLY_FAULT : REPLY_DECLINED;
}

reply host_call(void *context, const function_call *request) {
    python_host *host = context;
    PyEval_RestoreThread(host->thread);
    PyObject *answer = PyObject_CallMethod(
        host->object, "call", "NNb", example_to_python(request->given, host->dim_count),
        PyBool_FromLong(request->is_of_reference), request->fresh_byte);
    reply given = REPLY_DONE;
    if (answer && PyList_Check(answer))
        take_results(answer, request);
    else if (answer)
        given = take_fault(answer, request->fault);
    return leave_python(host, answer, given);
}
