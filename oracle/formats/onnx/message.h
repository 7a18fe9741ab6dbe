/* ONNX's messages, to and from bytes. */
#pragma once

#include "oracle/case/error.h"

#include <onnx.pb-c.h>

/* The key of a model's metadata under which an export keeps a case of just its input and params. */
#define ONNX_SOURCES_KEY "lockstep.sources"

/* The message, which lives in `arena`, or NULL. */
void *onnx_unpack(const ProtobufCMessageDescriptor *type, ls_arena *arena, const char *bytes,
                  size_t length, case_error *error);

/* Returns the serialised message, for the caller to free. */
char *onnx_pack(const ProtobufCMessage *message, size_t *length);

/* A string that a message leaves out is empty. */
static inline const char *onnx_text(const char *field) {
    return field ? field : "";
}

/* The value for `key`, or NULL. */
const char *onnx_entry(Onnx__StringStringEntryProto *const *entries, size_t count, const char *key);
