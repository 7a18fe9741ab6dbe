#include "oracle/formats/npy.h"

#include "lib/ref/cell.h"
#include "oracle/case/packed.h"
#include "oracle/formats/values.h"
#include "oracle/support/status.h"

#include <byteswap.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define BLANKS " \t\r\n"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    ALIGNMENT = 64,
    MOST_HEADER_BYTES = 1 << 16,
};

/* Each type as numpy.save describes it, with ml_dtypes for those that NumPy lacks. It writes just
 * the size of a bfloat16 or a float8_e4m3fn. */
static const char *const descriptions[LS_TYPE_TOTAL] = {
    [LS_F32] = "<f4", [LS_F16] = "<f2", [LS_BF16] = "<V2", [LS_F8E4M3] = "<V1", [LS_F8E5M2] = "<f1",
    [LS_I8] = "|i1",  [LS_U8] = "|u1",  [LS_I32] = "<i4",  [LS_I64] = "<i8",    [LS_BOOL] = "|b1",
};

/* numpy.load refuses `<f1`, and `<V1` would come back as f8e4m3. So an f8e5m2 is written as a
 * record of one byte, whose field names the type. */
#define F8E5M2_RECORD "[('float8_e5m2', '|V1')]"

typedef struct header {
    bool is_swapped, is_fortran;
    ls_type type;
    ls_shape shape;
} header;

bool looks_like_npy(const char *bytes, size_t length) {
    return length >= MAGIC_BYTES && memcmp(bytes, MAGIC, MAGIC_BYTES) == 0;
}

/* Where the value of a key starts in the header, which is a Python dict. Empty if there is none. */
static const char *value_of(const char *text, const char *key) {
    for (const char *at = text; (at = strstr(at, key)); at++) {
        const char *end = at + strlen(key);
        if (at == text || !strchr("'\"", at[-1]) || *end != at[-1])
            continue;
        end += 1 + strspn(end + 1, BLANKS);
        if (*end == ':')
            return end + 1 + strspn(end + 1, BLANKS);
    }
    return "";
}

static bool read_type(const char *value, header *h, case_error *error) {
    h->type = LS_F8E5M2;
    if (strncmp(value, F8E5M2_RECORD, strlen(F8E5M2_RECORD)) == 0)
        return true;
    char dtype[16] = "structured";
    if (*value != '[' && sscanf(value, "%*1['\"]%15[^'\"]", dtype) != 1)
        return case_fail(error, CASE_SYNTAX, "its header gives no dtype");
    const char *code = dtype + (strchr("<>=|", dtype[0]) != NULL);
    FOR_EACH_TYPE (type) {
        h->type = type;
        h->is_swapped = dtype[0] == '>' && ls_types[type].bytes > 1;
        if (strcmp(code, descriptions[type] + 1) == 0)
            return true;
    }

    static const char kinds[] = "fiuc";
    static const char *const names[] = {"float", "int", "uint", "complex"};
    const char *kind = code[0] ? strchr(kinds, code[0]) : NULL;
    long bytes = kind ? strtol(code + 1, NULL, 10) : 0;
    char name[32] = "";
    if (bytes > 0 && bytes <= 32)
        snprintf(name, sizeof name, "%s%ld", names[kind - kinds], 8 * bytes);
    return case_fail(error, CASE_UNSUPPORTED,
                     "its dtype is %s, which is not supported; convert it with "
                     "numpy.save(FILE, numpy.load(FILE).astype(numpy.%s))",
                     name[0] ? name : dtype,
                     code[0] == 'i' || code[0] == 'u' ? "int32" : "float32");
}

static bool read_shape(const char *value, ls_shape *shape, case_error *error) {
    int64_t extents[LS_MAX_RANK + 1];
    size_t rank = 0;
    bool is_tuple = *value == '(';
    for (value += is_tuple; is_tuple && rank <= LS_MAX_RANK; value += *value == ',') {
        char *end;
        extents[rank] = strtoll(value, &end, 10);
        if (end == value)
            break;
        rank++;
        value = end + strspn(end, "L" BLANKS); // Python 2 wrote 3L
    }
    if (!is_tuple || (rank <= LS_MAX_RANK && value[strspn(value, BLANKS)] != ')'))
        return case_fail(error, CASE_SYNTAX, "its header gives no shape");
    ls_error refusal;
    if (ls_shape_from_list(shape, (ls_list){rank, extents}, &refusal) != LS_OK)
        return case_fail(error, CASE_LIMIT, "%s",
                         rank > LS_MAX_RANK ? "its rank is above 8" : refusal.message);
    return true;
}

/* Returns where the cells start, or 0. */
static size_t read_header(const char *bytes, size_t length, header *h, case_error *error) {
    if (!looks_like_npy(bytes, length))
        return case_fail(error, CASE_SYNTAX, "it is no .npy file%s",
                         length >= 2 && memcmp(bytes, "PK", 2) == 0
                             ? ", but an archive; write each array with numpy.save"
                             : "");
    int version = length > MAGIC_BYTES ? (unsigned char)bytes[MAGIC_BYTES] : 1;
    if (version < 1 || version > 3)
        return case_fail(error, CASE_UNSUPPORTED, ".npy format %d is not one of 1 to 3", version);
    size_t field = version == 1 ? 2 : 4;
    size_t start = MAGIC_BYTES + 2 + field;
    uint32_t size = 0;
    if (length >= start)
        memcpy(&size, bytes + start - field, field);
    if (length < start + size || size > MOST_HEADER_BYTES)
        return case_fail(error, CASE_SYNTAX, "its header is cut short or damaged");

    char *text = required(strndup(bytes + start, size));
    const char *order = value_of(text, "fortran_order");
    h->is_fortran = strncmp(order, "True", 4) == 0;
    bool is_read = read_type(value_of(text, "descr"), h, error) &&
                   read_shape(value_of(text, "shape"), &h->shape, error) &&
                   (h->is_fortran || strncmp(order, "False", 5) == 0 ||
                    case_fail(error, CASE_SYNTAX, "its header gives no fortran_order"));
    h->shape.type = h->type;
    free(text);
    return is_read ? start + size : 0;
}

static int64_t column_major_index(const ls_shape *shape, int64_t index) {
    ls_ref_coordinates cell = ls_ref_coordinates_of(shape, index);
    int64_t place = 0;
    for (int axis = shape->rank - 1; axis >= 0; axis--)
        place = place * shape->extents[axis] + cell.at[axis];
    return place;
}

/* Returns where the cells start, or 0 unless the file holds just those. */
static size_t find_cells(const char *bytes, size_t length, header *h, case_error *error) {
    size_t start = read_header(bytes, length, h, error);
    size_t needed = packed_size(h->type, ls_shape_count(&h->shape));
    if (start == 0 || length - start == needed)
        return start;
    return case_fail(error, CASE_SYNTAX, "shape %s takes %zu bytes, but %zu follow the header",
                     ls_shape_format(&h->shape).text, needed, length - start);
}

bool npy_inspect(const char *bytes, size_t length, ls_shape *shape, int64_t *offset,
                 case_error *error) {
    header h = {0};
    size_t start = find_cells(bytes, length, &h, error);
    *shape = h.shape;
    *offset = h.is_swapped || (h.is_fortran && h.shape.rank > 1) ? -1 : (int64_t)start;
    return start > 0;
}

/* Returns the packed cells, little-endian and in row-major order, for the caller to free. */
static char *put_in_order(const header *h, const char *stored) {
    int64_t count = ls_shape_count(&h->shape);
    size_t size = packed_size(h->type, 1);
    char *ordered = required(malloc(packed_size(h->type, count) + 1));
    for (int64_t i = 0; i < count; i++) {
        int64_t place = h->is_fortran ? column_major_index(&h->shape, i) : i;
        uint64_t bits = 0;
        memcpy(&bits, stored + packed_size(h->type, place), size);
        bits = h->is_swapped ? bswap_64(bits) >> (64 - 8 * size) : bits;
        memcpy(ordered + packed_size(h->type, i), &bits, size);
    }
    return ordered;
}

ls_tensor *npy_read(const char *bytes, size_t length, case_error *error) {
    header h = {0};
    size_t start = find_cells(bytes, length, &h, error);
    if (start == 0)
        return NULL;
    char *ordered = put_in_order(&h, bytes + start);
    ls_tensor *tensor = NULL;
    if (check_packed_cells((domain){h.type}, ordered, ls_shape_count(&h.shape), error)) {
        tensor = required(ls_tensor_allocate(&h.shape, NULL));
        unpack_cells(h.type, ordered, tensor->count, tensor->cells);
    }
    free(ordered);
    return tensor;
}

char *npy_write(const ls_tensor *tensor, size_t *length) {
    const size_t start = MAGIC_BYTES + 4;
    ls_shape_text extents = ls_shape_format(&tensor->shape);
    ls_type type = tensor->shape.type;
    char dtype[sizeof F8E5M2_RECORD] = F8E5M2_RECORD;
    if (type != LS_F8E5M2)
        snprintf(dtype, sizeof dtype, "'%s'", descriptions[type]);
    char text[sizeof extents + sizeof dtype + 64];
    size_t used = (size_t)snprintf(
        text, sizeof text, "{'descr': %s, 'fortran_order': False, 'shape': (%.*s%s), }", dtype,
        (int)strlen(extents.text) - 2, extents.text + 1, tensor->shape.rank == 1 ? "," : "");
    size_t end = (start + used) / ALIGNMENT * ALIGNMENT + ALIGNMENT;
    *length = end + packed_size(type, tensor->count);

    char *file = memset(required(malloc(*length)), ' ', end);
    uint16_t size = (uint16_t)(end - start);
    memcpy(mempcpy(file, MAGIC "\1", MAGIC_BYTES + 2), &size, sizeof size);
    memcpy(file + start, text, used);
    file[end - 1] = '\n';
    pack_cells(type, tensor->cells, tensor->count, file + end);
    return file;
}
