/* The inputs, attributes and outputs of the ONNX node that is being imported. One that is missing
 * or of the wrong kind is reported, and gives -1, false or its usual value. */
#pragma once

#include "oracle/formats/onnx/import/importer.h"

bool has_input(const importer *im, size_t input);
int64_t input_node(importer *im, size_t input);
ls_shape input_shape(importer *im, size_t input);

/* Writes the ids of the inputs up to the first that is left out, and returns how many they are. */
size_t input_nodes(importer *im, int64_t *nodes, size_t most);

bool input_has_rank(importer *im, size_t input, int least, int most);
bool input_has_shape(importer *im, size_t input, const ls_shape *shape);
bool input_has_type(importer *im, size_t input, ls_type_set types);

/* An input of one cell, with rank 0. */
int64_t input_scalar(importer *im, size_t input);

/* Each reads an input whose cells must be known at import. */
bool input_integers(importer *im, size_t input, ls_list *integers);
bool input_integer(importer *im, size_t input, int64_t *integer);
bool input_number(importer *im, size_t input, double *number);

/* A list that was an attribute in older opsets. `*list` stays as it is if the node has neither. */
bool input_or_attribute(importer *im, size_t input, const char *name, ls_list *list);

/* Returns NULL if the node has no such attribute. */
const Onnx__AttributeProto *attribute_named(const importer *im, const char *name);

/* Reports an attribute that is left out. */
bool needs_attribute(importer *im, const char *name);

int64_t integer_attribute(importer *im, const char *name, int64_t usual);
float word_attribute(importer *im, const char *name, float usual);
ls_list list_attribute(importer *im, const char *name);
word_list words_attribute(importer *im, const char *name);

/* The position of a text in `choices`, which ends with NULL. Any other is not supported. */
int text_choice(importer *im, const char *name, ProtobufCBinaryData text,
                const char *const *choices);

/* The same for an attribute, whose usual value is the first choice. */
int choice_attribute(importer *im, const char *name, const char *const *choices);

/* Returns the axis counted from the front, or reports that it is out of range and returns -1. */
int checked_axis(importer *im, int64_t axis, int rank);

/* The attribute `axis`, as an axis of the first input. */
int axis_attribute(importer *im, int64_t usual);

/* Returns a mask with a bit for each of the axes, or -1 if one is out of range or repeated. */
int checked_axes(importer *im, ls_list axes, int rank);

/* The list 0, 1, ... of so many axes, which are at most LS_MAX_RANK. */
ls_list first_axes(size_t count);

/* An op returns its first output, and gives any others with set_output. */
bool wants_output(const importer *im, size_t output);
void set_output(importer *im, size_t output, int64_t node);
