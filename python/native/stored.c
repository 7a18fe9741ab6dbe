#include "python/native/stored.h"

#include "python/native/values.h"

#include "fuzz/harness/body.h"
#include "fuzz/harness/stored.h"
#include "oracle/support/status.h"

typedef struct reading {
    stored_request wanted;
    const char *folder;
    stored_outcome outcome;
    body made;
    case_error error;
} reading;

static bool read_shapes(PyObject *tuple, ls_shape *shapes) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        const char *type;
        PyObject *extents;
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "sO", &type, &extents) ||
            !shape_from_python(type, extents, &shapes[i]))
            return false;
    }
    return true;
}

static void read_body(void *context) {
    reading *r = context;
    test_case *c;
    r->outcome = stored_read(&r->wanted, &c, &r->error);
    if (r->outcome == STORED_FITS && !body_open(&r->made, c, r->folder, &r->error))
        r->outcome = STORED_UNUSABLE;
    case_free(c);
}

static PyObject *body_to_python(const body *made) {
    PyObject *results = PyTuple_New((Py_ssize_t)made->result_count);
    for (size_t i = 0; results && i < made->result_count; i++) {
        const ls_shape *shape = &made->results[i].shape;
        PyObject *extents = integers_to_python(shape->extents, (size_t)shape->rank);
        results = with_item(results, i,
                            Py_BuildValue("LsN", (long long)made->results[i].id,
                                          ls_types[shape->type].name, extents));
    }
    return Py_BuildValue("syN", "fits", made->statements, results);
}

static PyObject *answer(reading *r) {
    if (!run_recoverably(read_body, r))
        return PyErr_NoMemory();
    if (r->outcome == STORED_FITS)
        return body_to_python(&r->made);
    return Py_BuildValue("sy(ii)", r->outcome == STORED_UNFIT ? "unfit" : "unusable",
                         r->error.message, r->error.at.line, r->error.at.column);
}

PyObject *stored_body_function(PyObject *module, PyObject *arguments) {
    (void)module;
    reading r = {0};
    PyObject *inputs;
    if (!PyArg_ParseTuple(arguments, "yyO!", &r.wanted.file, &r.folder, &PyTuple_Type, &inputs))
        return NULL;
    r.wanted.input_count = (size_t)PyTuple_Size(inputs);
    ls_shape *shapes = calloc(r.wanted.input_count + 1, sizeof *shapes);
    if (!shapes)
        return PyErr_NoMemory();
    r.wanted.inputs = shapes;
    PyObject *result = read_shapes(inputs, shapes) ? answer(&r) : NULL;
    body_close(&r.made);
    free(shapes);
    return result;
}
