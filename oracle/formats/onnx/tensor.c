#include "oracle/formats/onnx/tensor.h"

#include "oracle/case/file.h"
#include "oracle/formats/mapping.h"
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

static bool map_external(const onnx_store *store, const Onnx__TensorProto *proto, int64_t count,
                         case_data *data, case_error *error) {
    path where;
    int64_t offset = 0;
    const mapping *file =
        find_external(store, proto, count * (int64_t)sizeof(float), &where, &offset, error)
            ? case_map(store->holder, where.text, error)
            : NULL;
    return file && data_in_mapping(store->holder, file, offset, count, data, error);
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

/* The cells as they are stored, or NULL. */
static void *stored_cells(onnx_store *store, const Onnx__TensorProto *proto, size_t count,
                          case_error *error) {
    size_t size = proto->data_type == ONNX_INT64 ? 8 : 4;
    if (proto->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL) {
        void *cells = required(ls_arena_new(store->arena, count, size));
        return read_external(store, proto, cells, (int64_t)(count * size), error) ? cells : NULL;
    }
    const void *cells = proto->float_data;
    size_t bytes = proto->n_float_data * size;
    if (proto->has_raw_data) {
        cells = proto->raw_data.data;
        bytes = proto->raw_data.len;
    } else if (onnx_is_integer(proto->data_type)) {
        cells = size == 8 ? (const void *)proto->int64_data : proto->int32_data;
        bytes = (size == 8 ? proto->n_int64_data : proto->n_int32_data) * size;
    }
    if (bytes == count * size)
        return required(ls_arena_copy(store->arena, cells, count, size));
    case_error_set(error, CASE_SYNTAX, "its shape takes %zu bytes, but it holds %zu", count * size,
                   bytes);
    return NULL;
}

bool onnx_read_tensor(onnx_store *store, const Onnx__TensorProto *proto, onnx_tensor *tensor,
                      case_error *error) {
    *tensor = (onnx_tensor){0};
    ls_error refusal;
    if (ls_shape_from_list(&tensor->shape, (ls_list){proto->n_dims, proto->dims}, &refusal) !=
        LS_OK)
        return case_fail(error, CASE_LIMIT, "%s", refusal.message);
    size_t count = (size_t)ls_shape_count(&tensor->shape);
    bool is_external = proto->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL;
    if (is_external && store->holder && proto->data_type == ONNX_FLOAT &&
        count > ONNX_MOST_COPIED_CELLS)
        return map_external(store, proto, (int64_t)count, &tensor->data, error);
    store->cells_left -= is_external ? (int64_t)count : 0;
    if (store->cells_left < 0)
        return case_fail(error, CASE_LIMIT,
                         "the tensors that cannot be mapped pass the limit of %d cells",
                         CASE_MAX_LISTED);
    void *cells = stored_cells(store, proto, count, error);
    if (!cells)
        return false;
    if (proto->data_type == ONNX_INT32) {
        int64_t *wide = required(ls_arena_new(store->arena, count, sizeof *wide));
        for (size_t i = 0; i < count; i++)
            wide[i] = ((const int32_t *)cells)[i];
        cells = wide;
    }
    if (proto->data_type == ONNX_FLOAT)
        tensor->data.words = (word_list){count, cells};
    else
        tensor->integers = (ls_list){count, cells};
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

Onnx__TensorProto onnx_tensor_message(const char *name, int type, ls_list extents,
                                      const void *cells, size_t bytes) {
    Onnx__TensorProto proto = ONNX__TENSOR_PROTO__INIT;
    proto.name = (char *)name;
    proto.has_data_type = true;
    proto.data_type = type;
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
