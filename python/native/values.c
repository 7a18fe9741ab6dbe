#include "python/native/values.h"

#include "oracle/case/packed.h"

PyObject *with_item(PyObject *tuple, size_t index, PyObject *item) {
    if (item && PyTuple_SetItem(tuple, (Py_ssize_t)index, item) == 0)
        return tuple;
    Py_DECREF(tuple);
    return NULL;
}

PyObject *integers_to_python(const int64_t *items, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++)
        tuple = with_item(tuple, i, PyLong_FromLongLong(items[i]));
    return tuple;
}

Py_ssize_t integers_from_python(PyObject *sequence, int64_t *items, size_t most) {
    Py_ssize_t count = PySequence_Size(sequence);
    if (count > (Py_ssize_t)most)
        PyErr_Format(PyExc_ValueError, "there are %zd integers, but at most %zu fit", count, most);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        PyObject *item = PySequence_GetItem(sequence, i);
        items[i] = item ? PyLong_AsLongLong(item) : 0;
        Py_XDECREF(item);
    }
    return PyErr_Occurred() ? -1 : count;
}

static PyObject *input_to_python(const example_input *input) {
    const ls_shape *shape = &input->shape;
    const input_layout *placed = &input->layout;
    PyObject *cells =
        PyBytes_FromStringAndSize(NULL, (Py_ssize_t)packed_size(shape->type, input->count));
    if (!cells)
        return NULL;
    pack_cells(shape->type, input->cells, input->count, PyBytes_AsString(cells));
    int64_t order[LS_MAX_RANK] = {0};
    for (int place = 0; place < placed->rows.order_length; place++)
        order[place] = placed->rows.order[place];
    return Py_BuildValue("sNN(NLLLI)", ls_types[shape->type].name,
                         integers_to_python(shape->extents, (size_t)shape->rank), cells,
                         integers_to_python(order, (size_t)placed->rows.order_length),
                         (long long)placed->rows.pad, (long long)placed->gap,
                         (long long)placed->offset, placed->expanded);
}

PyObject *example_to_python(const example *e, size_t dim_count) {
    if (!e)
        Py_RETURN_NONE;
    PyObject *inputs = PyTuple_New((Py_ssize_t)e->input_count);
    for (size_t i = 0; inputs && i < e->input_count; i++)
        inputs = with_item(inputs, i, input_to_python(&e->inputs[i]));
    return Py_BuildValue("NNKN", integers_to_python(e->sizes, dim_count),
                         PyBool_FromLong(e->has_gradients), (unsigned long long)e->seed, inputs);
}

static bool find_type(const char *name, ls_type *found) {
    FOR_EACH_TYPE (type)
        if (strcmp(ls_types[type].name, name) == 0)
            return *found = type, true;
    PyErr_Format(PyExc_ValueError, "there is no type %s", name);
    return false;
}

bool shape_from_python(const char *type, PyObject *extents, ls_shape *shape) {
    return find_type(type, &shape->type) &&
           (shape->rank = (int)integers_from_python(extents, shape->extents, LS_MAX_RANK)) >= 0;
}

/* The package has checked that the shape, the cells and the layout fit each other. */
static bool input_from_python(PyObject *value, example *e) {
    const char *type;
    const char *cells;
    Py_ssize_t length;
    PyObject *extents;
    PyObject *axes;
    long long pad;
    long long gap;
    long long offset;
    input_layout placed = {0};
    ls_shape shape = {0};
    int64_t order[LS_MAX_RANK] = {0};
    if (!PyArg_ParseTuple(value, "sOy#(OLLLI)", &type, &extents, &cells, &length, &axes, &pad, &gap,
                          &offset, &placed.expanded) ||
        !shape_from_python(type, extents, &shape) ||
        (placed.rows.order_length = (int)integers_from_python(axes, order, LS_MAX_RANK)) < 0)
        return false;
    if (e->input_count == MOST_INPUTS || ls_shape_check_limits(&shape, NULL) != LS_OK ||
        packed_size(shape.type, ls_shape_count(&shape)) != (size_t)length) {
        PyErr_SetString(PyExc_ValueError, "the cells of a saved example do not fit its inputs");
        return false;
    }
    for (int place = 0; place < placed.rows.order_length; place++)
        placed.rows.order[place] = (int)order[place];
    placed.rows.pad = pad;
    placed.gap = gap;
    placed.offset = offset;
    example_input *input = example_add(e, &shape, (domain){shape.type});
    input->layout = placed;
    unpack_cells(shape.type, cells, input->count, input->cells);
    return true;
}

bool example_from_python(PyObject *value, example *e) {
    PyObject *sizes;
    PyObject *inputs;
    int has_gradients;
    unsigned long long seed;
    if (!PyArg_ParseTuple(value, "OpKO!", &sizes, &has_gradients, &seed, &PyTuple_Type, &inputs) ||
        integers_from_python(sizes, e->sizes, CASE_MAX_DIMS) < 0)
        return false;
    e->has_gradients = has_gradients;
    e->seed = seed;
    for (Py_ssize_t i = 0; i < PyTuple_Size(inputs); i++)
        if (!input_from_python(PyTuple_GetItem(inputs, i), e))
            return false;
    return true;
}

static PyObject *text_to_python(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *cells_to_python(const cell_table *table) {
    PyObject *cells = PyTuple_New(table->shown);
    for (int i = 0; cells && i < table->shown; i++) {
        const shown_cell *cell = &table->cells[i];
        cells = with_item(
            cells, (size_t)i,
            Py_BuildValue("Ndds", integers_to_python(cell->coordinates.at, (size_t)table->rank),
                          ls_number_of(table->type, cell->wanted),
                          ls_number_of(table->type, cell->got), cell->allowed));
    }
    return cells;
}

static PyObject *contract_to_python(const contract *terms) {
    char lines[MESSAGE_BYTES] = "";
    FILE *out = fmemopen(lines, sizeof lines - 1, "w");
    if (!out)
        return PyErr_NoMemory();
    if (!contract_is_strict(terms))
        contract_write(out, terms, "\n");
    fclose(out);
    return text_to_python(lines);
}

static PyObject *attempt_to_python(const attempt *made) {
    const verdict *v = &made->v;
    const char *message = made->fault.message[0] ? made->fault.message : v->message;
    return Py_BuildValue(
        "{sN sN sn sL sL sN sN sN sN}", "fault", text_to_python(made->fault.kind), "message",
        text_to_python(message), "output", (Py_ssize_t)made->wrong_output, "wrong_cells",
        (long long)v->table.differing, "all_cells", (long long)v->table.total, "cells",
        cells_to_python(&v->table), "is_unwritten", PyBool_FromLong(made->is_unwritten),
        "needs_earlier_call", PyBool_FromLong(made->needs_earlier_call), "excuse",
        contract_to_python(&v->excuse));
}

static PyObject *tally_to_python(const tally *seen) {
    const int64_t *counts = seen->counts;
    return Py_BuildValue("{sL sL sL sL sL sL sd}", "agreed", (long long)counts[ATTEMPT_AGREES],
                         "only_close", (long long)seen->only_close, "unjudged",
                         (long long)counts[ATTEMPT_UNJUDGED], "declined",
                         (long long)counts[ATTEMPT_DECLINED], "reference_failed",
                         (long long)counts[ATTEMPT_REFERENCE_FAILS], "not_run",
                         (long long)counts[ATTEMPT_NOT_RUN], "resolution", seen->resolution);
}

static PyObject *size_needs_to_python(const size_need *needs, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++)
        tuple = with_item(tuple, i,
                          Py_BuildValue("{sL sL sL sN sN}", "above", (long long)needs[i].above,
                                        "not_multiple_of", (long long)needs[i].not_multiple_of,
                                        "multiple_of", (long long)needs[i].multiple_of, "is_alone",
                                        PyBool_FromLong(needs[i].is_alone), "is_patchy",
                                        PyBool_FromLong(needs[i].is_patchy)));
    return tuple;
}

static PyObject *input_needs_to_python(const example *e) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)e->input_count);
    for (size_t i = 0; tuple && i < e->input_count; i++)
        tuple = with_item(tuple, i,
                          Py_BuildValue("IN", hazards_of_input(&e->inputs[i]),
                                        PyBool_FromLong(e->inputs[i].is_plain)));
    return tuple;
}

static PyObject *finding_to_python(const examination *result, size_t dim_count) {
    const search_result *found = &result->found;
    if (!found->failing)
        Py_RETURN_NONE;
    return Py_BuildValue(
        "{sN sN sN sN sN sN}", "example", example_to_python(found->failing, dim_count), "earlier",
        example_to_python(result->earlier, dim_count), "failure",
        attempt_to_python(&found->failure), "size_needs",
        size_needs_to_python(result->needs, dim_count), "input_needs",
        input_needs_to_python(found->failing), "is_replayed", PyBool_FromLong(result->is_replayed));
}

PyObject *examination_to_python(const examination *result, size_t dim_count) {
    const search_result *found = &result->found;
    const attempt *samples = found->samples;
    return Py_BuildValue(
        "{sN sN sN sN sN sL sN s{sN sN sN sN}}", "is_saved_open",
        PyBool_FromLong(result->is_saved_open), "forward", tally_to_python(&found->forward),
        "backward", tally_to_python(&found->backward), "least_sizes",
        integers_to_python(found->least_sizes, dim_count), "greatest_sizes",
        integers_to_python(found->greatest_sizes, dim_count), "most_cells",
        (long long)found->most_cells, "finding", finding_to_python(result, dim_count), "samples",
        "unjudged", attempt_to_python(&samples[ATTEMPT_UNJUDGED]), "declined",
        attempt_to_python(&samples[ATTEMPT_DECLINED]), "reference_failed",
        attempt_to_python(&samples[ATTEMPT_REFERENCE_FAILS]), "not_run",
        attempt_to_python(&samples[ATTEMPT_NOT_RUN]));
}
