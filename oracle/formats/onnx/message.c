#include "oracle/formats/onnx/message.h"

#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_STACK_BYTES = 1 << 17,
    MOST_HEAP_MIB = 1024,
};

/* protobuf-c recurses as deep as a file's messages nest, and two bytes of a file can ask for a
 * whole message. It allocates at each level, so its allocator is the place to bound both. */
typedef struct allowance {
    ls_arena *arena;
    uintptr_t stack_top;
    size_t bytes_left;
    bool is_exceeded;
} allowance;

static void *allocate(void *context, size_t size) {
    allowance *a = context;
    a->is_exceeded |= size > a->bytes_left ||
                      a->stack_top - (uintptr_t)__builtin_frame_address(0) > MOST_STACK_BYTES;
    if (a->is_exceeded)
        return NULL;
    a->bytes_left -= size;
    return required(ls_arena_new(a->arena, size, 1));
}

static void keep(void *context, void *pointer) {
    (void)context, (void)pointer;
}

void *onnx_unpack(const ProtobufCMessageDescriptor *type, ls_arena *arena, const char *bytes,
                  size_t length, case_error *error) {
    allowance a = {arena, (uintptr_t)__builtin_frame_address(0), (size_t)MOST_HEAP_MIB << 20};
    void *message = protobuf_c_message_unpack(type, &(ProtobufCAllocator){allocate, keep, &a},
                                              length, (const uint8_t *)bytes);
    if (a.is_exceeded)
        case_error_set(error, CASE_LIMIT, "its messages nest too deeply, or take over %d MiB",
                       MOST_HEAP_MIB);
    else if (!message)
        case_error_set(error, CASE_SYNTAX, "it is cut short, damaged, or no ONNX %s at all",
                       type == &onnx__model_proto__descriptor ? "model" : "tensor");
    return message;
}

char *onnx_pack(const ProtobufCMessage *message, size_t *length) {
    uint8_t *bytes = required(malloc(protobuf_c_message_get_packed_size(message) + 1));
    *length = protobuf_c_message_pack(message, bytes);
    return (char *)bytes;
}

const char *onnx_entry(Onnx__StringStringEntryProto *const *entries, size_t count,
                       const char *key) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(onnx_text(entries[i]->key), key) == 0)
            return onnx_text(entries[i]->value);
    return NULL;
}
