/* The inputs and attributes of the ONNX node that is being imported. One that is missing or of the
 * wrong kind is reported, and gives -1 or an empty list. */
#pragma once

#include "oracle/formats/onnx/importer.h"

bool has_input(const importer *im, size_t input);
onnx_value input_value(importer *im, size_t input);
int64_t input_node(importer *im, size_t input);

/* Whether the input's integers are known at import. Nothing is reported if they are not. */
bool input_is_known(importer *im, size_t input);

/* Each returns whether the input's integers are known at import. input_integers reads a list, and
 * refuses a rank above 1. */
bool input_integer_tensor(importer *im, size_t input, onnx_value *tensor);
bool input_integers(importer *im, size_t input, ls_list *integers);

/* Returns NULL if the node has no such attribute. */
const Onnx__AttributeProto *attribute_named(const importer *im, const char *name);

int64_t integer_attribute(const importer *im, const char *name, int64_t otherwise);
float word_attribute(const importer *im, const char *name, float otherwise);

/* Returns the axis counted from the front, or reports that it is out of range and returns -1. */
int checked_axis(importer *im, int64_t axis, int rank);
