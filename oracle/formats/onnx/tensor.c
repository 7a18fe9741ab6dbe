#include "oracle/formats/onnx/tensor.h"

#include "oracle/case/file.h"
#include "oracle/case/packed.h"
#include "oracle/formats/mapping.h"
#include "oracle/formats/values.h"
#include "oracle/support/files.h"
#include "oracle/support/status.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* `otherwise` if the key is left out, and -1 if its value is no number. */
static int64_t external_number(const Onnx__TensorProto *proto, const char *key, int64_t otherwise) {
    const char *text = onnx_entry(proto->external_data, proto->n_external_data, key);
    char *end;
    int64_t number = text ? strtoll(text, &end, 10) : otherwise;
    return text && (end == text || *end) ? -1 : number;
}

static bool find_external(const onnx_store *store, const Onnx__TensorProto *proto, int64_t bytes,
                          path *file, int64_t *offset, case_error *error) {
    const char *location =
        onnx_text(onnx_entry(proto->external_data, proto->n_external_data, "location"));
    if (!store->file)
        return case_fail(error, CASE_UNREADABLE,
                         "it has external data, so it must be read as a .onnx file");
    if (!locate_data(store->file, "model", location, file, error))
        return false;
    *offset = external_number(proto, "offset", 0);
    int64_t length = external_number(proto, "length", bytes);
    if (*offset < 0 || length < 0)
        return case_fail(error, CASE_SYNTAX,
                         "the offset or the length of its external data is wrong");
    return length == bytes ||
           case_fail(error, CASE_SYNTAX, "its shape takes %" PRId64 " bytes, but it holds %" PRId64,
                     bytes, length);
}

static bool map_external(const onnx_store *store, const Onnx__TensorProto *proto,
                         const ls_shape *shape, case_data *data, case_error *error) {
    path where;
    int64_t offset = 0;
    int64_t bytes = (int64_t)packed_size(shape->type, ls_shape_count(shape));
    const mapping *file = find_external(store, proto, bytes, &where, &offset, error)
                              ? case_map(store->holder, where.text, error)
                              : NULL;
    return file && data_in_mapping(store->holder, file, offset, shape, data, error);
}

static bool read_external(const onnx_store *store, const Onnx__TensorProto *proto, void *cells,
                          int64_t bytes, case_error *error) {
    path file;
    int64_t offset = 0;
    if (!find_external(store, proto, bytes, &file, &offset, error))
        return false;
    const char *location = onnx_entry(proto->external_data, proto->n_external_data, "location");
    location = onnx_text(location);
    struct stat status;
    if (stat(file.text, &status) != 0 || !S_ISREG(status.st_mode))
        return case_fail(error, CASE_UNREADABLE, "its external data `%s` is not a file", location);
    // A case knows its files by their mappings, so that no output replaces one.
    if (store->holder && status.st_size > 0 && !case_map(store->holder, file.text, error))
        return false;
    int descriptor = open(file.text, O_RDONLY | O_CLOEXEC);
    ssize_t count = descriptor < 0 ? -1 : pread(descriptor, cells, (size_t)bytes, offset);
    const char *why = count < 0 ? strerror(errno) : "it ends too soon";
    if (descriptor >= 0)
        close(descriptor);
    return count == bytes ||
           case_fail(error, CASE_UNREADABLE, "cannot read its external data %s: %s", location, why);
}

static bool is_external(const Onnx__TensorProto *proto) {
    return proto->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL;
}

/* A type of under 4 bytes takes an entry of int32_data for each cell: its value, or a float's bits.
 */
static bool narrow_entries(const Onnx__TensorProto *proto, ls_type type, char *cells,
                           case_error *error) {
    size_t size = packed_size(type, 1);
    int32_t least = type == LS_I8 ? INT8_MIN : 0;
    for (size_t i = 0; i < proto->n_int32_data; i++) {
        int32_t entry = proto->int32_data[i];
        if (entry < least || entry >= least + (1 << 8 * size))
            return case_fail(error, CASE_SYNTAX, "cell %zu is stored as %d, which is no %s", i,
                             entry, ls_types[type].name);
        memcpy(cells + i * size, &entry, size);
    }
    return true;
}

static char *copy_external(onnx_store *store, const Onnx__TensorProto *proto, ls_type type,
                           int64_t count, case_error *error) {
    store->cells_left -= count;
    if (store->cells_left < 0) {
        case_error_set(error, CASE_LIMIT,
                       "the tensors that cannot be mapped pass the limit of %d cells",
                       CASE_MAX_LISTED);
        return NULL;
    }
    char *cells = required(ls_arena_new(store->arena, (size_t)count, packed_size(type, 1)));
    return read_external(store, proto, cells, (int64_t)packed_size(type, count), error) ? cells
                                                                                        : NULL;
}

/* Returns a copy of the packed cells, or NULL. */
static void *packed_cells(onnx_store *store, const Onnx__TensorProto *proto, const ls_shape *shape,
                          case_error *error) {
    if (is_external(proto))
        return copy_external(store, proto, shape->type, ls_shape_count(shape), error);
    size_t count = (size_t)ls_shape_count(shape);
    size_t size = packed_size(shape->type, 1);
    const void *cells = proto->int32_data;
    size_t bytes = proto->n_int32_data * size;
    if (proto->has_raw_data) {
        cells = proto->raw_data.data;
        bytes = proto->raw_data.len;
    } else if (shape->type == LS_F32) {
        cells = proto->float_data;
        bytes = proto->n_float_data * size;
    } else if (shape->type == LS_I64) {
        cells = proto->int64_data;
        bytes = proto->n_int64_data * size;
    }
    if (bytes != count * size) {
        case_error_set(error, CASE_SYNTAX, "its shape takes %zu bytes, but it holds %zu",
                       count * size, bytes);
        return NULL;
    }
    if (proto->has_raw_data || size >= sizeof(int32_t))
        return required(ls_arena_copy(store->arena, cells, count, size));
    char *narrowed = required(ls_arena_new(store->arena, count, size));
    return narrow_entries(proto, shape->type, narrowed, error) ? narrowed : NULL;
}

static bool read_shape(const Onnx__TensorProto *proto, ls_shape *shape, case_error *error) {
    ls_error refusal;
    if (ls_shape_from_list(shape, (ls_list){proto->n_dims, proto->dims}, &refusal) != LS_OK)
        return case_fail(error, CASE_LIMIT, "%s", refusal.message);
    return onnx_find_type(proto->data_type, &shape->type) ||
           case_fail(error, CASE_UNSUPPORTED, "not supported: type %s",
                     onnx_name_of_type(proto->data_type).text);
}

bool onnx_read_tensor(onnx_store *store, const Onnx__TensorProto *proto, ls_shape *shape,
                      case_data *data, case_error *error) {
    *data = (case_data){0};
    if (!read_shape(proto, shape, error))
        return false;
    int64_t count = ls_shape_count(shape);
    domain values = {shape->type};
    if (is_external(proto) && store->holder && count > ONNX_MOST_COPIED_CELLS)
        return map_external(store, proto, shape, data, error) &&
               check_packed_cells(values, data->file->bytes, count, error);
    void *packed = packed_cells(store, proto, shape, error);
    if (!packed || !check_packed_cells(values, packed, count, error))
        return false;
    float *cells = packed;
    if (packed_size(shape->type, 1) != sizeof *cells) {
        cells = required(ls_arena_new(store->arena, (size_t)count, sizeof *cells));
        unpack_cells(shape->type, packed, count, cells);
    }
    data->words = (word_list){(size_t)count, cells};
    return true;
}

bool onnx_read_integers(onnx_store *store, const Onnx__TensorProto *proto, ls_shape *shape,
                        const int64_t **integers, case_error *error) {
    const void *packed =
        read_shape(proto, shape, error) ? packed_cells(store, proto, shape, error) : NULL;
    *integers = packed;
    if (!packed || shape->type == LS_I64)
        return packed;
    size_t count = (size_t)ls_shape_count(shape);
    int64_t *wide = required(ls_arena_new(store->arena, count, sizeof *wide));
    for (size_t i = 0; i < count; i++)
        wide[i] = ((const int32_t *)packed)[i];
    *integers = wide;
    return true;
}

const Onnx__TensorProto *onnx_load_tensor(ls_arena *arena, const char *where, case_error *error) {
    size_t length;
    char *bytes = case_file_load(where, &length, error);
    const Onnx__TensorProto *proto =
        bytes ? onnx_unpack(&onnx__tensor_proto__descriptor, arena, bytes, length, error) : NULL;
    free(bytes);
    if (!proto)
        case_error_blame(error, strrchr(where, '/') + 1);
    return proto;
}

Onnx__TensorProto onnx_tensor_message(const char *name, ls_type type, ls_list extents,
                                      const void *cells, size_t bytes) {
    Onnx__TensorProto proto = ONNX__TENSOR_PROTO__INIT;
    proto.name = (char *)name;
    proto.has_data_type = true;
    proto.data_type = onnx_number_of_type(type);
    proto.n_dims = extents.length;
    proto.dims = (int64_t *)extents.items;
    proto.has_raw_data = bytes > 0;
    proto.raw_data = (ProtobufCBinaryData){bytes, (uint8_t *)cells};
    return proto;
}

void onnx_make_external(Onnx__TensorProto *proto, ls_arena *arena, const char *location,
                        int64_t offset, int64_t length) {
    struct external {
        Onnx__StringStringEntryProto entries[3], *list[3];
        char offset[24], length[24];
    } *kept = required(ls_arena_new(arena, 1, sizeof *kept));
    snprintf(kept->offset, sizeof kept->offset, "%" PRId64, offset);
    snprintf(kept->length, sizeof kept->length, "%" PRId64, length);
    char *pairs[3][2] = {
        {"location", (char *)location}, {"offset", kept->offset}, {"length", kept->length}};
    for (int i = 0; i < 3; i++) {
        onnx__string_string_entry_proto__init(kept->list[i] = &kept->entries[i]);
        kept->entries[i].key = pairs[i][0];
        kept->entries[i].value = pairs[i][1];
    }
    proto->n_external_data = 3;
    proto->external_data = kept->list;
    proto->has_data_location = true;
    proto->data_location = ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL;
}
