#include "oracle/case/expect.h"

#include "oracle/case/difference.h"
#include "oracle/case/packed.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    MOST_LISTED = 64,
};

uint64_t digest_cells(const float *cells, int64_t count) {
    return XXH3_64bits(cells, (size_t)count * sizeof *cells);
}

uint64_t digest_packed(const ls_tensor *value) {
    ls_type type = value->shape.type;
    if (packed_size(type, 1) == sizeof(float))
        return digest_cells(value->cells, value->count);
    void *bytes = required(malloc(packed_size(type, value->count) + 1));
    pack_cells(type, value->cells, value->count, bytes);
    uint64_t hash = XXH3_64bits(bytes, packed_size(type, value->count));
    free(bytes);
    return hash;
}

bool expectation_fits(const expectation *expect, const ls_shape *shape) {
    return expect->type == shape->type && lists_equal(expect->shape, ls_shape_as_list(shape));
}

bool expectation_holds(const expectation *expect, const ls_tensor *value) {
    if (!expectation_fits(expect, &value->shape))
        return false;
    if (expect->kind == EXPECT_HASH)
        return expect->hash == digest_packed(value);
    return words_equal(expect->words, words_of(value));
}

expectation expectation_for(int64_t node, const ls_tensor *value) {
    expectation expect = {
        .node = node, .type = value->shape.type, .shape = ls_shape_as_list(&value->shape)};
    if (value->count <= MOST_LISTED) {
        expect.words = words_of(value);
    } else {
        expect.kind = EXPECT_HASH;
        expect.hash = digest_packed(value);
    }
    return expect;
}
