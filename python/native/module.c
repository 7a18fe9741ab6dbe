/* lockstep._native: the harness for Python. python/lockstep/_native.pyi describes it. */
#include "python/native/host.h"
#include "python/native/stored.h"
#include "python/native/values.h"

#include "oracle/support/status.h"

/* All that one check holds. It is too large for the stack of a thread. */
typedef struct job {
    python_host host;
    dim_values dims[CASE_MAX_DIMS];
    subject tested;
    harness_terms terms;
    PyObject *saved_value;
    example *saved;
    examination result;
} job;

static bool read_dim(PyObject *value, dim_values *dim) {
    long long count;
    long long least;
    long long step;
    long long first;
    PyObject *listed;
    if (!PyArg_ParseTuple(value, "LLLOL", &count, &least, &step, &listed, &first))
        return false;
    *dim = (dim_values){count, least, step, .first = first};
    if (listed == Py_None)
        return true;
    int64_t *items = calloc((size_t)count, sizeof *items);
    dim->listed = items;
    return items ? integers_from_python(listed, items, (size_t)count) >= 0
                 : PyErr_NoMemory() != NULL;
}

static bool read_dims(PyObject *tuple, job *j) {
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count > CASE_MAX_DIMS) {
        PyErr_Format(PyExc_ValueError, "the inputs may name at most %d extents", CASE_MAX_DIMS);
        return false;
    }
    j->host.dim_count = j->tested.dim_count = (size_t)count;
    j->tested.dims = j->dims;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!read_dim(PyTuple_GetItem(tuple, i), &j->dims[i]))
            return false;
    return true;
}

/* Merges a tuple of contracts, each a pair of its name and its text. */
static bool read_contracts(PyObject *tuple, contract *terms) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        const char *name;
        const char *text;
        Py_ssize_t length;
        contract more;
        case_error error;
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "sy#", &name, &text, &length))
            return false;
        if (!contract_read(&more, text, (size_t)length, &error)) {
            PyErr_Format(PyExc_ValueError, "%s:%d:%d: %s", name, error.at.line, error.at.column,
                         error.message);
            return false;
        }
        contract_merge(terms, &more);
    }
    return true;
}

static bool read_arguments(PyObject *arguments, PyObject *keywords, job *j) {
    static char *names[] = {"host",      "dims",       "graph_path", "can_call_reference",
                            "contracts", "has_screen", "gradients",  "excluded",
                            "seed",      "seconds",    "max_memory", "saved",
                            NULL};
    PyObject *dims;
    PyObject *contracts;
    int can_call_reference;
    int has_screen;
    int has_gradients;
    unsigned long long seed;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO!ypO!ppIKddO", names, &j->host.object,
                                     &PyTuple_Type, &dims, &j->tested.graph_path,
                                     &can_call_reference, &PyTuple_Type, &contracts, &has_screen,
                                     &has_gradients, &j->terms.excluded, &seed, &j->terms.seconds,
                                     &j->terms.max_memory, &j->saved_value))
        return false;
    j->tested.context = &j->host;
    j->tested.graph_at = host_graph_at;
    j->tested.call = host_call;
    j->tested.can_call_reference = can_call_reference;
    j->terms.has_screen = has_screen;
    j->terms.has_gradients = has_gradients;
    j->terms.seed = seed;
    return read_dims(dims, j) && read_contracts(contracts, &j->terms.liberties);
}

static void read_saved(void *context) {
    job *j = context;
    if (j->saved_value != Py_None)
        example_from_python(j->saved_value, j->saved = example_new());
}

static void run_job(void *context) {
    job *j = context;
    examine(&j->tested, &j->terms, j->saved, &j->result);
}

static PyObject *result_of(job *j) {
    bool has_memory = run_recoverably(read_saved, j);
    if (has_memory && !PyErr_Occurred()) {
        j->host.thread = PyEval_SaveThread();
        has_memory = run_recoverably(run_job, j);
        PyEval_RestoreThread(j->host.thread);
    }
    if (PyErr_Occurred())
        return NULL;
    if (!has_memory)
        return PyErr_NoMemory();
    if (j->result.trouble[0])
        return PyErr_Format(PyExc_ValueError, "%s", j->result.trouble);
    return examination_to_python(&j->result, j->host.dim_count);
}

static PyObject *examine_function(PyObject *module, PyObject *arguments, PyObject *keywords) {
    (void)module;
    job *j = calloc(1, sizeof *j);
    if (!j)
        return PyErr_NoMemory();
    PyObject *result = read_arguments(arguments, keywords, j) ? result_of(j) : NULL;
    examination_close(&j->result);
    example_free(j->saved);
    for (size_t i = 0; i < j->tested.dim_count; i++)
        free((int64_t *)j->dims[i].listed);
    free(j);
    return result;
}

PyMODINIT_FUNC PyInit__native(void); // NOLINT(bugprone-reserved-identifier)

PyMODINIT_FUNC PyInit__native(void) { // NOLINT(bugprone-reserved-identifier)
    static PyMethodDef functions[] = {
        {"examine", (PyCFunction)(void (*)(void))examine_function, METH_VARARGS | METH_KEYWORDS},
        {"stored_body", stored_body_function, METH_VARARGS},
        {NULL},
    };
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "lockstep._native", .m_methods = functions};
    return PyModule_Create(&module);
}
