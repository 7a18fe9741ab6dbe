#include "oracle/formats/data_files.h"

#include <errno.h>
#include <string.h>

#include "oracle/case/edit.h"
#include "oracle/case/find.h"
#include "oracle/case/packed.h"
#include "oracle/case/read.h"
#include "oracle/formats/decode.h"
#include "oracle/formats/mapping.h"
#include "oracle/formats/npy.h"
#include "oracle/formats/safetensors.h"
#include "oracle/formats/values.h"
#include "oracle/support/status.h"

/* The header of the last .safetensors file, which many sources are apt to share. */
typedef struct header_cache {
    const mapping *file;
    json_t *header;
} header_cache;

static int64_t cells_of(const case_node *node) {
    ls_shape shape = source_shape(node);
    return ls_shape_count(&shape);
}

bool data_copied_from_npy(test_case *holder, const char *bytes, size_t length, ls_shape *shape,
                          case_data *data, case_error *error) {
    ls_tensor *array = npy_read(bytes, length, error);
    if (!array)
        return false;
    size_t count = (size_t)array->count;
    *shape = array->shape;
    data->kind = DATA_LISTED;
    data->words = (word_list){count, case_keep(holder, array->cells, count, sizeof(float))};
    ls_tensor_free(array);
    return true;
}

bool data_of_npy(test_case *holder, const char *where, ls_shape *shape, case_data *data,
                 case_error *error) {
    const mapping *file = case_map(holder, where, error);
    int64_t offset = 0;
    if (!file || !npy_inspect(file->bytes, file->size, shape, &offset, error))
        return false;
    if (offset >= 0)
        return data_in_mapping(holder, file, offset, shape, data, error);
    if (ls_shape_count(shape) > CASE_MAX_LISTED)
        return case_fail(error, CASE_LIMIT,
                         "so large an array must be little-endian and in C order; save it again "
                         "as a.astype(a.dtype.newbyteorder('<'), order='C')");
    return data_copied_from_npy(holder, file->bytes, file->size, shape, data, error);
}

static bool map_raw(test_case *c, case_node *node, const char *where, case_error *error) {
    const mapping *file = case_map(c, where, error);
    ls_shape shape = source_shape(node);
    return file && data_in_mapping(c, file, node->data.file->offset, &shape, &node->data, error);
}

static bool map_tensor(test_case *c, case_node *node, const char *where, header_cache *last,
                       ls_shape *shape, case_error *error) {
    const mapping *file = case_map(c, where, error);
    if (file && file != last->file) {
        json_decref(last->header);
        *last = (header_cache){file, safetensors_header(file, error)};
    }
    const char *name = node->data.file->tensor ? node->data.file->tensor : node->name;
    int64_t offset = 0;
    return file && last->header &&
           safetensors_find(file, last->header, name, shape, &offset, error) &&
           data_in_mapping(c, file, offset, shape, &node->data, error);
}

static bool resolve(test_case *c, case_node *node, const char *case_path, header_cache *last,
                    case_error *error) {
    const data_file *named = node->data.file;
    path real;
    if (!locate_data(case_path, "case", named->path, &real, error))
        return false;
    path what = path_of("its data in %.200s", named->path);
    ls_shape found = source_shape(node);
    if (named->offset >= 0)
        return map_raw(c, node, real.text, error) &&
               check_source_data(node, &found, &node->data, what.text, error);
    bool is_safetensors = named->tensor || has_extension(named->path, ".safetensors");
    if (!is_safetensors && !has_extension(named->path, ".npy"))
        return case_fail(error, CASE_SYNTAX,
                         "%.200s is no .npy or .safetensors file; for raw words, add `offset=0`",
                         named->path);
    if (!(is_safetensors ? map_tensor(c, node, real.text, last, &found, error)
                         : data_of_npy(c, real.text, &found, &node->data, error)))
        return case_error_blame(error, named->path);
    return check_source_data(node, &found, &node->data, what.text, error);
}

bool files_resolve(test_case *c, const char *case_path, case_error *error) {
    header_cache last = {0};
    bool is_resolved = true;
    for (case_node *node = c->nodes; is_resolved && node < c->nodes + c->node_count; node++) {
        is_resolved = node->data.kind != DATA_FILE || resolve(c, node, case_path, &last, error);
        error->at = node->at;
    }
    json_decref(last.header);
    return is_resolved;
}

test_case *case_decode_mapped(const char *text, size_t length, bool has_files, case_error *error) {
    if (!has_files)
        return case_decode(text, length, error);
    test_case *c = case_read_with_files(text, length, error);
    for (size_t id = 0; c && id < c->node_count; id++) {
        case_node *node = &c->nodes[id];
        if (node->data.kind == DATA_FILE && !map_raw(c, node, node->data.file->path, error)) {
            case_free(c);
            return NULL;
        }
    }
    return c;
}

void files_inline(test_case *c) {
    for (case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (node->data.kind != DATA_FILE)
            continue;
        int64_t count = cells_of(node);
        float *cells = required(ls_arena_new(&c->arena, (size_t)count, sizeof *cells));
        unpack_cells(node->values.type, node->data.file->bytes, count, cells);
        node->data.kind = DATA_LISTED;
        node->data.words = (word_list){(size_t)count, cells};
    }
}

bool files_detach(test_case *c, const char *case_path, case_error *error) {
    int64_t cells = 0;
    for (size_t id = 0; id < c->node_count; id++)
        cells += c->nodes[id].data.kind == DATA_FILE ? cells_of(&c->nodes[id]) : 0;
    if (cells <= CASE_MAX_LISTED) {
        files_inline(c);
        return true;
    }
    if (!case_path)
        return case_fail(error, CASE_LIMIT, "its data needs a file of its own, so it needs --out");
    path where = path_of("%s.safetensors", case_path);
    if (!safetensors_save(where.text, c))
        return case_fail(error, CASE_UNREADABLE, "cannot write %s: %s", where.text,
                         strerror(errno));
    const char *name = basename(where.text);
    data_file beside = {case_keep(c, name, strlen(name) + 1, 1), .offset = -1};
    for (case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        if (node->data.kind == DATA_FILE)
            node->data.file = case_keep(c, &beside, 1, sizeof beside);
    return true;
}
