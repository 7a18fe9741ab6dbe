#include "oracle/case/read_dim.h"

#include <inttypes.h>

static bool read_size(parser *p, int64_t least, int64_t *size) {
    if (!parse_punctuation(p, '=', "`=`"))
        return false;
    position at = p->now.at;
    return parse_integer(p, size) &&
           ((*size >= least && *size <= LS_MAX_CELLS) ||
            parser_fail(p, at, "this must be from %" PRId64 " to 2^40", least));
}

static bool read_limits(parser *p, case_dim *dim) {
    const struct {
        const char *name;
        int64_t *value;
        int64_t least;
    } keys[] = {
        {"least", &dim->least, 0}, {"most", &dim->most, 0}, {"multiple", &dim->multiple, 1}};
    const size_t key_count = sizeof keys / sizeof *keys;
    if (token_is(&p->now, "pinned")) {
        dim->least = dim->most = dim->value;
        return parser_accept(p, TOKEN_ATOM);
    }
    for (unsigned seen = 0; p->now.kind == TOKEN_ATOM;) {
        size_t key = 0;
        while (key < key_count && !token_is(&p->now, keys[key].name))
            key++;
        if (key == key_count)
            return parser_unexpected(p, "`least=`, `most=` or `multiple=`, or `pinned` alone");
        if (seen >> key & 1)
            return parser_fail(p, p->now.at, "`%s` is given twice", keys[key].name);
        seen |= 1U << key;
        parser_advance(p);
        if (!read_size(p, keys[key].least, keys[key].value))
            return false;
    }
    return true;
}

bool read_dim(parser *p) {
    token name;
    case_dim dim = {.least = 1, .most = LS_MAX_CELLS, .multiple = 1};
    if (!parser_needs_format(p, 2) || !parser_accept(p, TOKEN_ATOM) || !parse_name(p, &name) ||
        !read_size(p, 0, &dim.value) || !read_limits(p, &dim))
        return false;
    if (find_dim(p->result, &name) >= 0)
        return parser_fail(p, name.at, "there is a dim `%.*s` already", TOKEN_TEXT(name));
    if (p->result->dim_count == CASE_MAX_DIMS)
        return parser_fail(p, name.at, "a case has at most %d dims", CASE_MAX_DIMS);
    if (!dim_allows(&dim, dim.value))
        return parser_fail(p, name.at,
                           "`%.*s` is %" PRId64 ", which its own `least`, `most` or `multiple` "
                           "rules out",
                           TOKEN_TEXT(name), dim.value);
    dim.name = parser_copy_name(p, &name);
    return (dim.name && case_add_dim(p->result, &dim)) || parser_out_of_memory(p);
}
