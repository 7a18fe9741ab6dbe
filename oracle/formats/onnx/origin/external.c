#include "oracle/formats/onnx/origin/external.h"

#include "oracle/formats/mapping.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_INLINE_MIB = 2000, /* A message of protobuf is at most 2 GiB. */
};

typedef bool tensor_visitor(void *context, Onnx__TensorProto *tensor);

/* Visits each external tensor, wherever in the message it lies, until the visitor fails.
 * onnx_unpack has bounded how deep messages nest. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool visit_external(ProtobufCMessage *message, tensor_visitor *visit, void *context) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &onnx__tensor_proto__descriptor) {
        Onnx__TensorProto *tensor = (Onnx__TensorProto *)message;
        return tensor->data_location != ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL ||
               visit(context, tensor);
    }
    for (const ProtobufCFieldDescriptor *f = type->fields; f < type->fields + type->n_fields; f++) {
        // ONNX has a `oneof` only in types and shapes, which hold no tensors.
        if (f->type != PROTOBUF_C_TYPE_MESSAGE || f->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
            continue;
        ProtobufCMessage **items = (void *)((char *)message + f->offset);
        size_t count = *items != NULL;
        if (f->label == PROTOBUF_C_LABEL_REPEATED) {
            items = (void *)*items;
            memcpy(&count, (char *)message + f->quantifier_offset, sizeof count);
        }
        for (size_t i = 0; items && i < count; i++)
            if (!visit_external(items[i], visit, context))
                return false;
    }
    return true;
}

typedef struct relocation {
    const char *file;
    ls_arena *arena;
    bool has_other_files;
    case_error *error;
} relocation;

static bool relocate(void *context, Onnx__TensorProto *tensor) {
    relocation *job = context;
    for (size_t i = 0; i < tensor->n_external_data; i++) {
        Onnx__StringStringEntryProto *entry = tensor->external_data[i];
        path real;
        if (strcmp(onnx_text(entry->key), "location") != 0)
            continue;
        if (!locate_data(job->file, "model", onnx_text(entry->value), &real, job->error))
            return false;
        job->has_other_files |= strcmp(onnx_text(entry->value), basename(job->file)) != 0;
        entry->value = required(ls_arena_copy(job->arena, real.text + 1, strlen(real.text), 1));
    }
    return true;
}

bool relocate_external_data(Onnx__ModelProto *model, const char *file, ls_arena *arena,
                            bool *has_other_files, case_error *error) {
    relocation job = {file, arena, false, error};
    bool is_done = visit_external(&model->base, relocate, &job);
    *has_other_files = job.has_other_files;
    return is_done;
}

typedef struct inlining {
    test_case *holder;
    size_t bytes;
    case_error *error;
} inlining;

static const char *entry_of(const Onnx__TensorProto *tensor, const char *key) {
    return onnx_entry(tensor->external_data, tensor->n_external_data, key);
}

static bool take_in(void *context, Onnx__TensorProto *tensor) {
    inlining *job = context;
    path where = path_of("/%s", onnx_text(entry_of(tensor, "location")));
    const mapping *file = case_map(job->holder, where.text, job->error);
    if (!file)
        return false;
    size_t offset = strtoull(onnx_text(entry_of(tensor, "offset")), NULL, 10);
    const char *given = entry_of(tensor, "length");
    size_t length = given ? strtoull(given, NULL, 10) : file->size - offset;
    if (offset > file->size || length > file->size - offset)
        return case_fail(job->error, CASE_UNREADABLE, "%.999s ends too soon", where.text);
    tensor->has_raw_data = true;
    tensor->raw_data = (ProtobufCBinaryData){length, (uint8_t *)file->bytes + offset};
    tensor->has_data_location = false;
    tensor->n_external_data = 0;
    job->bytes += length;
    return job->bytes <= (size_t)MOST_INLINE_MIB << 20 ||
           case_fail(job->error, CASE_LIMIT, "the weights pass the limit of %d MiB",
                     MOST_INLINE_MIB);
}

char *inline_external_data(const char *bytes, size_t *length, case_error *error) {
    inlining job = {required(case_new()), 0, error};
    ProtobufCMessage *model =
        onnx_unpack(&onnx__model_proto__descriptor, &job.holder->arena, bytes, *length, error);
    char *whole = model && visit_external(model, take_in, &job) ? onnx_pack(model, length) : NULL;
    case_free(job.holder);
    return whole;
}
