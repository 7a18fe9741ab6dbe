#include "oracle/formats/onnx/import/functions.h"

#include "oracle/support/status.h"

#include <stdio.h>
#include <stdlib.h>

/* The system's onnx.proto may be older than these fields, so they are found by number. */
enum {
    NODE_OVERLOAD = 8,
    FUNCTION_DEFAULTS = 11,
    FUNCTION_OVERLOAD = 13,
};

/* The same message, with every field among its unknown ones. */
static const ProtobufCMessage *as_numbered_fields(importer *im, const ProtobufCMessage *message) {
    static const ProtobufCMessageDescriptor no_fields = {
        PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC, .sizeof_message = sizeof(ProtobufCMessage)};
    static const ProtobufCMessage empty = {&no_fields};
    size_t length;
    char *bytes = onnx_pack(message, &length);
    case_error error;
    const ProtobufCMessage *fields = onnx_unpack(&no_fields, &im->scratch, bytes, length, &error);
    free(bytes);
    if (!fields)
        import_fail(im, error.kind, "%s", error.message);
    return fields ? fields : &empty;
}

/* The bytes of a field after their length, or none if it has another number. */
static ProtobufCBinaryData bytes_of(const ProtobufCMessageUnknownField *field, uint32_t number) {
    if (field->tag != number || field->wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        return (ProtobufCBinaryData){0};
    size_t prefix = 1;
    while (field->data[prefix - 1] & 0x80)
        prefix++;
    return (ProtobufCBinaryData){field->len - prefix, field->data + prefix};
}

static const char *key_of(importer *im, const char *op_domain, const char *name,
                          const ProtobufCMessage *fields, uint32_t overload_number) {
    ProtobufCBinaryData overload = {0};
    for (unsigned i = 0; fields && i < fields->n_unknown_fields; i++)
        if (fields->unknown_fields[i].tag == overload_number)
            overload = bytes_of(&fields->unknown_fields[i], overload_number);
    size_t size = strlen(onnx_text(op_domain)) + strlen(onnx_text(name)) + overload.len + 3;
    char *key = import_scratch(im, size, 1);
    snprintf(key, size, "%s\n%s\n%.*s", onnx_text(op_domain), onnx_text(name), (int)overload.len,
             onnx_text((const char *)overload.data));
    return key;
}

static void read_defaults(importer *im, function *made, const ProtobufCMessage *fields) {
    made->defaults =
        (Onnx__AttributeProto **)import_scratch(im, fields->n_unknown_fields, sizeof(void *));
    for (unsigned i = 0; i < fields->n_unknown_fields; i++) {
        ProtobufCBinaryData bytes = bytes_of(&fields->unknown_fields[i], FUNCTION_DEFAULTS);
        if (bytes.len == 0)
            continue;
        case_error error;
        Onnx__AttributeProto *usual = onnx_unpack(&onnx__attribute_proto__descriptor, &im->scratch,
                                                  (const char *)bytes.data, bytes.len, &error);
        if (usual)
            made->defaults[made->default_count++] = usual;
        else
            import_invalid(im, "an attribute of the function `%s` is damaged",
                           onnx_text(made->proto->name));
    }
}

void list_functions(importer *im, const Onnx__ModelProto *model) {
    if (model->n_functions == 0)
        return;
    im->functions = import_scratch(im, model->n_functions, sizeof *im->functions);
    for (size_t i = 0; i < model->n_functions; i++) {
        const Onnx__FunctionProto *proto = im->functions[i].proto = model->functions[i];
        const ProtobufCMessage *fields = as_numbered_fields(im, &proto->base);
        const char *key = key_of(im, proto->domain, proto->name, fields, FUNCTION_OVERLOAD);
        if (import_find_name(&im->function_names, key) >= 0)
            import_invalid(im, "the function `%s` is defined twice", onnx_text(proto->name));
        import_add_name(im, &im->function_names, key, (int64_t)i);
        read_defaults(im, &im->functions[i], fields);
    }
}

const function *function_called_by(importer *im, const Onnx__NodeProto *node) {
    if (!im->functions)
        return NULL;
    Onnx__NodeProto bare = *node;
    bare.n_input = bare.n_output = bare.n_attribute = 0;
    bare.name = bare.doc_string = NULL;
    const char *key =
        key_of(im, node->domain, node->op_type, as_numbered_fields(im, &bare.base), NODE_OVERLOAD);
    int64_t number = import_find_name(&im->function_names, key);
    return number < 0 ? NULL : &im->functions[number];
}

static const Onnx__AttributeProto *find_attribute(Onnx__AttributeProto *const *attributes,
                                                  size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(onnx_text(attributes[i]->name), name) == 0)
            return attributes[i];
    return NULL;
}

/* Returns NULL if the attribute refers to one that has no value. */
static Onnx__AttributeProto *attribute_in_call(importer *im, const call *in,
                                               Onnx__AttributeProto *written) {
    const char *name = onnx_text(written->ref_attr_name);
    if (!name[0])
        return written;
    const Onnx__AttributeProto *given =
        find_attribute(in->node->attribute, in->node->n_attribute, name);
    given = given ? given : find_attribute(in->called->defaults, in->called->default_count, name);
    if (!given)
        return NULL;
    Onnx__AttributeProto *renamed = required(ls_arena_copy(&im->scratch, given, 1, sizeof *given));
    renamed->name = written->name;
    return renamed;
}

static bool is_left_out(const call *in, const char *name) {
    const Onnx__FunctionProto *body = in->called->proto;
    for (size_t i = 0; i < body->n_input; i++)
        if ((i >= in->node->n_input || !in->node->input[i][0]) && strcmp(body->input[i], name) == 0)
            return true;
    return false;
}

const Onnx__NodeProto *node_in_call(importer *im, const call *in, const Onnx__NodeProto *node) {
    if (!in)
        return node;
    Onnx__NodeProto *made = required(ls_arena_copy(&im->scratch, node, 1, sizeof *node));
    made->input = (char **)import_scratch(im, node->n_input, sizeof(char *));
    for (size_t i = 0; i < node->n_input; i++)
        made->input[i] = is_left_out(in, node->input[i]) ? "" : node->input[i];
    made->attribute =
        (Onnx__AttributeProto **)import_scratch(im, node->n_attribute, sizeof(void *));
    made->n_attribute = 0;
    for (size_t i = 0; i < node->n_attribute; i++) {
        made->attribute[made->n_attribute] = attribute_in_call(im, in, node->attribute[i]);
        made->n_attribute += made->attribute[made->n_attribute] != NULL;
    }
    return made;
}
