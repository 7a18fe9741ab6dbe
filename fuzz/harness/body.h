/* A case without its input and params, as python/lockstep/references describes a Body. */
#pragma once

#include "lib/tensor/shape.h"
#include "oracle/case/error.h"

typedef struct body_result {
    int64_t id; /* Its node is named "n" and this number. */
    ls_shape shape;
} body_result;

typedef struct body {
    char *statements;
    body_result *results;
    size_t result_count;
} body;

/* Takes a well-formed case, whose nodes it renames. The cells of consts that lie in files are
 * copied to `folder`, since a case may name no file outside its own. Call body_close either way. */
bool body_open(body *made, test_case *c, const char *folder, case_error *error);

void body_close(body *made);
