#include "oracle/case/read_data.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static bool parse_seed(parser *p, uint64_t *seed) {
    if (!token_consists_of(&p->now, p->now.text[0] == '+', "0123456789"))
        return parser_unexpected(p, "a seed, which is a decimal integer from 0 up");
    token t = parser_advance(p);
    errno = 0;
    *seed = strtoull(t.text, NULL, 10);
    return errno == 0 || parser_fail(p, t.at, "the seed does not fit in 64 bits");
}

static bool parse_patch(parser *p, void *list) {
    case_data *data = list;
    patch *patches = ls_arena_grow(&p->result->arena, (patch *)data->patches, data->patch_count,
                                   sizeof *patches);
    if (!patches)
        return parser_out_of_memory(p);
    data->patches = patches;
    patch *item = &patches[data->patch_count++];
    position at = p->now.at;
    if (!parse_integer(p, &item->index))
        return false;
    if (item->index < 0)
        return parser_fail(p, at, "an index cannot be negative");
    return parse_punctuation(p, ':', "`:`") && parse_word(p, &item->word);
}

static bool parse_string(parser *p, const char *wanted, const char **string) {
    if (p->now.kind != TOKEN_STRING)
        return parser_unexpected(p, wanted);
    token t = parser_advance(p);
    char *out = ls_arena_new(&p->result->arena, t.length, 1);
    if (!out)
        return parser_out_of_memory(p);
    *string = out;
    for (const char *at = t.text + 1; at < t.text + t.length - 1; at++, out++) {
        if (*at != '\\' || at[1] == '\\' || at[1] == '"') {
            at += *at == '\\';
            *out = *at;
        } else if (at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
                   isxdigit((unsigned char)at[3])) {
            *out = (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16);
            at += 3;
        } else {
            return parser_fail(
                p, t.at,
                "a backslash must start \\\\, \\\" or \\xHH; the parts of a path are joined by /");
        }
        if (*out == '\0')
            return parser_fail(p, t.at, "a string cannot hold a NUL byte");
    }
    return true;
}

static bool parse_file(parser *p, case_data *data) {
    data_file *file = ls_arena_new(&p->result->arena, 1, sizeof *file);
    if (!file)
        return parser_out_of_memory(p);
    *file = (data_file){.offset = -1};
    data->file = file;
    if (!parse_string(p, "a path in double quotes", &file->path))
        return false;
    bool is_tensor = token_is(&p->now, "tensor");
    if (!is_tensor && !token_is(&p->now, "offset"))
        return true;
    position at = parser_advance(p).at;
    if (!parse_punctuation(p, '=', "`=`"))
        return false;
    if (is_tensor)
        return parse_string(p, "a name in double quotes", &file->tensor);
    return parse_integer(p, &file->offset) &&
           (file->offset >= 0 || parser_fail(p, at, "an offset cannot be negative"));
}

bool parse_data(parser *p, case_data *data) {
    *data = (case_data){.kind = DATA_LISTED};
    if (p->now.kind != '{') {
        while (data->kind < DATA_KINDS && !token_is(&p->now, data_keywords[data->kind]))
            data->kind++;
        if (data->kind == DATA_KINDS)
            return parser_unexpected(p, "data: {...}, cycle, iota, bits, uniform or file");
        if (data->kind == DATA_FILE && !parser_needs_format(p, 3))
            return false;
        parser_advance(p);
    }
    if (data->kind == DATA_FILE && !parse_file(p, data))
        return false;
    if ((data->kind == DATA_LISTED || data->kind == DATA_CYCLE) && !parse_words(p, &data->words))
        return false;
    if ((data->kind == DATA_BITS || data->kind == DATA_UNIFORM) && !parse_seed(p, &data->seed))
        return false;
    if (!token_is(&p->now, "at"))
        return true;
    parser_advance(p);
    return parse_braced(p, parse_patch, data);
}
