/* A *pack* is many small cases, its *members*, joined into one so that they share a compile. */
#pragma once

#include "oracle/case/case.h"

enum {
    PACK_KINDS = 4,
};

/* Only cases of one kind may share a pack, since a gradient or an i64 changes how an adapter calls
 * its compiler for the whole graph. */
size_t pack_kind_of(const test_case *c);

/* Joins well-formed cases under the settings of the first. The outputs are those of each member in
 * turn. The pack borrows from the members, and has no pins. */
test_case *join_cases(const test_case *const *members, size_t count);
