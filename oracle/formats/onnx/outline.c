#include "oracle/formats/onnx/outline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "oracle/case/file.h"
#include "oracle/formats/mapping.h"
#include "oracle/formats/onnx/tensor.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"

enum {
    WIRE_VARINT = 0,
    WIRE_64_BITS = 1,
    WIRE_BYTES = 2,
    WIRE_32_BITS = 5,
    LENGTH_BYTES = 5, /* A message's length is padded to this, so that it can be filled in later. */
    LARGE_BYTES = ONNX_MOST_COPIED_CELLS * sizeof(float),
};

typedef struct span {
    const uint8_t *next, *end;
} span;

typedef struct field {
    const ProtobufCFieldDescriptor *known; /* NULL if the message's type has no such field. */
    span whole;
    span bytes; /* Empty unless the field has a length. */
} field;

typedef struct outliner {
    const mapping *file;
    const char *name;
    text_buffer made;
} outliner;

static size_t size_of(span bytes) {
    return (size_t)(bytes.end - bytes.next);
}

static bool take_varint(span *rest, uint64_t *number) {
    *number = 0;
    for (int shift = 0; shift < 64 && rest->next < rest->end; shift += 7) {
        *number |= (uint64_t)(*rest->next & 0x7f) << shift;
        if (*rest->next++ < 0x80)
            return true;
    }
    return false;
}

static bool take_field(span *rest, const ProtobufCMessageDescriptor *type, field *taken) {
    const uint8_t *start = rest->next;
    uint64_t tag = 0;
    uint64_t size = 0;
    if (!take_varint(rest, &tag))
        return false;
    unsigned wire = tag & 7;
    if (wire == WIRE_64_BITS || wire == WIRE_32_BITS)
        size = wire == WIRE_64_BITS ? 8 : 4;
    else if ((wire != WIRE_VARINT && wire != WIRE_BYTES) || !take_varint(rest, &size))
        return false;
    size = wire == WIRE_VARINT ? 0 : size;
    if (size > size_of(*rest))
        return false;
    rest->next += size;
    *taken = (field){protobuf_c_message_descriptor_get_field(type, (unsigned)(tag >> 3)),
                     {start, rest->next},
                     {rest->next - (wire == WIRE_BYTES ? size : 0), rest->next}};
    return true;
}

static bool is_called(const field *f, const char *name) {
    return f->known && strcmp(f->known->name, name) == 0;
}

/* Whether a tensor has all its cells in one field. */
static bool is_in_one_piece(span rest) {
    int pieces = 0;
    for (field f; take_field(&rest, &onnx__tensor_proto__descriptor, &f);)
        pieces += is_called(&f, "raw_data") || is_called(&f, "float_data") ||
                  is_called(&f, "external_data");
    return pieces == 1;
}

/* The tensor's own fields may say where its data is too, so these come after them. */
static void write_reference(outliner *o, span cells) {
    ls_arena arena = {0};
    Onnx__TensorProto reference = ONNX__TENSOR_PROTO__INIT;
    onnx_make_external(&reference, &arena, o->name, (const char *)cells.next - o->file->bytes,
                       (int64_t)size_of(cells));
    size_t length;
    char *bytes = onnx_pack(&reference.base, &length);
    fwrite(bytes, 1, length, o->made.out);
    free(bytes);
    ls_arena_free(&arena);
}

/* The fields on the way to an initializer or to the value of a Constant. They nest 4 deep. */
static bool leads_to_tensors(const ProtobufCMessageDescriptor *type, const field *f) {
    if (type == &onnx__model_proto__descriptor)
        return is_called(f, "graph");
    if (type == &onnx__graph_proto__descriptor)
        return is_called(f, "node") || is_called(f, "initializer");
    return is_called(f, "attribute") || is_called(f, "t");
}

static size_t length_so_far(outliner *o) {
    require(fflush(o->made.out) == 0);
    return o->made.length;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool write_message(outliner *o, const ProtobufCMessageDescriptor *type, span rest) {
    bool is_movable = type == &onnx__tensor_proto__descriptor && is_in_one_piece(rest);
    span cells = {0};
    for (field f; rest.next < rest.end;) {
        if (!take_field(&rest, type, &f))
            return false;
        bool is_large = size_of(f.bytes) > LARGE_BYTES;
        if (is_large && is_movable && (is_called(&f, "raw_data") || is_called(&f, "float_data"))) {
            cells = f.bytes;
        } else if (is_large && leads_to_tensors(type, &f)) {
            fprintf(o->made.out, "%c%*s", (int)(f.known->id << 3 | WIRE_BYTES), LENGTH_BYTES, "");
            size_t start = length_so_far(o);
            if (!write_message(o, f.known->descriptor, f.bytes))
                return false;
            size_t length = length_so_far(o) - start;
            for (size_t i = 0; i < LENGTH_BYTES; i++)
                o->made.text[start - LENGTH_BYTES + i] =
                    (char)((length >> 7 * i & 0x7f) | (i + 1 < LENGTH_BYTES ? 0x80 : 0));
        } else if (size_of(f.whole) + o->made.length <= (size_t)CASE_MAX_MIB << 20) {
            fwrite(f.whole.next, 1, size_of(f.whole), o->made.out);
        } else {
            return false;
        }
    }
    if (cells.next)
        write_reference(o, cells);
    return true;
}

/* A file that cannot be outlined is loaded as it is, which brings its fault to light. */
char *onnx_load_outline(const char *where, size_t *length, case_error *error) {
    test_case *holder = required(case_new());
    struct stat status;
    bool is_regular = stat(where, &status) == 0 && S_ISREG(status.st_mode);
    outliner o = {is_regular ? case_map(holder, where, error) : NULL, basename(where)};
    require(text_open(&o.made));
    const uint8_t *bytes = o.file ? (const uint8_t *)o.file->bytes : NULL;
    bool is_outlined = bytes && write_message(&o, &onnx__model_proto__descriptor,
                                              (span){bytes, bytes + o.file->size});
    char *outline = required(text_close(&o.made, length));
    case_free(holder);
    if (is_outlined)
        return outline;
    free(outline);
    outline = case_file_load(where, length, error);
    if (!outline && error->kind == CASE_LIMIT)
        case_error_set(error, CASE_LIMIT,
                       "it is cut short or damaged, or holds over %d MiB besides its weights",
                       CASE_MAX_MIB);
    return outline;
}
