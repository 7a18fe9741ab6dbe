#include "oracle/formats/safetensors.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "oracle/case/packed.h"
#include "oracle/support/status.h"

static const char *const dtypes[LS_TYPE_TOTAL] = {
    [LS_F32] = "F32",        [LS_F16] = "F16",   [LS_BF16] = "BF16", [LS_F8E4M3] = "F8_E4M3",
    [LS_F8E5M2] = "F8_E5M2", [LS_I8] = "I8",     [LS_U8] = "U8",     [LS_I32] = "I32",
    [LS_I64] = "I64",        [LS_BOOL] = "BOOL",
};

static bool find_type(const char *dtype, ls_type *found) {
    FOR_EACH_TYPE (type) {
        *found = type;
        if (strcmp(dtypes[type], dtype) == 0)
            return true;
    }
    return false;
}

/* A file starts with the header's length, in 8 bytes. */
static uint64_t header_length(const mapping *file) {
    uint64_t length = UINT64_MAX;
    if (file->size >= sizeof length)
        memcpy(&length, file->bytes, sizeof length);
    return length;
}

json_t *safetensors_header(const mapping *file, case_error *error) {
    uint64_t length = header_length(file);
    bool fits = length <= (uint64_t)CASE_MAX_MIB << 20 && length + sizeof length <= file->size;
    json_t *header = fits ? json_loadb(file->bytes + sizeof length, length, 0, NULL) : NULL;
    if (json_is_object(header))
        return header;
    json_decref(header);
    case_error_set(error, CASE_SYNTAX, "it is cut short, damaged, or no .safetensors file at all");
    return NULL;
}

static bool read_shape(const json_t *extents, ls_shape *shape) {
    int64_t items[LS_MAX_RANK];
    size_t rank = json_array_size(extents);
    for (size_t axis = 0; axis < rank && axis < LS_MAX_RANK; axis++)
        items[axis] = json_is_integer(json_array_get(extents, axis))
                          ? json_integer_value(json_array_get(extents, axis))
                          : -1;
    return json_is_array(extents) && rank <= LS_MAX_RANK &&
           ls_shape_from_list(shape, (ls_list){rank, items}, NULL) == LS_OK;
}

bool safetensors_find(const mapping *file, const json_t *header, const char *name, ls_shape *shape,
                      int64_t *offset, case_error *error) {
    json_t *entry = json_object_get(header, name);
    if (!entry)
        return case_fail(error, CASE_SYNTAX, "it has no tensor called \"%.200s\"", name);
    const char *dtype = NULL;
    json_t *extents = NULL;
    json_int_t first = 0;
    json_int_t end = 0;
    bool is_read = json_unpack(entry, "{ss so s[II]}", "dtype", &dtype, "shape", &extents,
                               "data_offsets", &first, &end) == 0;
    ls_type type = LS_F32;
    if (is_read && !find_type(dtype, &type))
        return case_fail(error, CASE_UNSUPPORTED,
                         "the dtype of \"%.200s\" is %.20s, which is not supported", name, dtype);
    if (!is_read || !read_shape(extents, shape) || first < 0 || end < first ||
        (uint64_t)end > file->size ||
        (size_t)(end - first) != packed_size(type, ls_shape_count(shape)))
        return case_fail(error, CASE_SYNTAX,
                         "it is cut short, or its entry for \"%.200s\" is damaged", name);
    shape->type = type;
    *offset = (int64_t)(sizeof(uint64_t) + header_length(file)) + first;
    return true;
}

static size_t bytes_of(const case_node *node) {
    ls_shape shape = source_shape(node);
    return packed_size(shape.type, ls_shape_count(&shape));
}

static char *header_for(const test_case *c) {
    json_t *header = required(json_object());
    json_int_t used = 0;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (node->data.kind != DATA_FILE)
            continue;
        ls_list shape = node->attrs.of[LS_KEY_SHAPE].list;
        json_t *extents = json_array();
        for (size_t axis = 0; axis < shape.length; axis++)
            json_array_append_new(extents, json_integer(shape.items[axis]));
        json_int_t first = used;
        used += (json_int_t)bytes_of(node);
        json_object_set_new(header, node->name,
                            json_pack("{ss so s[II]}", "dtype", dtypes[node->values.type], "shape",
                                      extents, "data_offsets", first, used));
    }
    char *text = required(json_dumps(header, JSON_COMPACT));
    json_decref(header);
    return text;
}

bool safetensors_save(const char *where, const test_case *c) {
    FILE *out = fopen(where, "wbxe");
    if (!out)
        return false;
    char *header = header_for(c);
    uint64_t length = (strlen(header) + 7) / 8 * 8;
    fwrite(&length, sizeof length, 1, out);
    fprintf(out, "%-*s", (int)length, header);
    free(header);
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        if (node->data.kind == DATA_FILE)
            fwrite(node->data.file->bytes, 1, bytes_of(node), out);
    bool is_written = !ferror(out);
    if (fclose(out) == 0 && is_written)
        return true;
    int failure = errno;
    unlink(where);
    errno = failure;
    return false;
}
