#include "oracle/formats/values.h"

#include "oracle/case/packed.h"
#include "oracle/case/word_text.h"

#include <inttypes.h>
#include <string.h>

static bool check_range(domain values, int64_t index, float cell, case_error *error) {
    return !values.has_range || domain_holds(values, cell) ||
           case_fail(error, CASE_SYNTAX, "cell %" PRId64 " is %s, which is outside range=[%s,%s]",
                     index, cell_format(values.type, cell).text,
                     cell_format(values.type, values.least).text,
                     cell_format(values.type, values.most).text);
}

bool check_packed_cells(domain values, const char *bytes, int64_t count, case_error *error) {
    // Any bytes are a value of the other types, so their weights need not be read.
    if (!values.has_range && values.type != LS_I64 && values.type != LS_BOOL)
        return true;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + packed_size(values.type, i), packed_size(values.type, 1));
        float cell = unpacked_cell(values.type, bits);
        if (values.type == LS_I64 && !is_value_of(LS_I64, cell))
            return case_fail(error, CASE_UNSUPPORTED,
                             "cell %" PRId64 " is %" PRId64 ", an i64 past 32 bits", i,
                             (int64_t)bits);
        if (values.type == LS_BOOL && bits > 1)
            return case_fail(error, CASE_SYNTAX,
                             "cell %" PRId64 " is %" PRIu64 ", but a bool is 0 or 1", i, bits);
        if (!check_range(values, i, cell, error))
            return false;
    }
    return true;
}

static bool check_cells(domain values, const case_data *data, case_error *error) {
    if (data->kind == DATA_FILE)
        return check_packed_cells(values, data->file->bytes, data->file->count, error);
    for (size_t i = 0; i < data->words.length; i++)
        if (!check_range(values, (int64_t)i, data->words.items[i], error))
            return false;
    return true;
}

bool check_source_data(const case_node *source, const ls_shape *found, const case_data *data,
                       const char *what, case_error *error) {
    ls_shape wanted = source_shape(source);
    if (wanted.type != found->type)
        return case_fail(error, CASE_SYNTAX, "`%.63s` is %s, but %.220s is %s", source->name,
                         ls_types[wanted.type].name, what, ls_types[found->type].name);
    if (!ls_shape_equal(&wanted, found))
        return case_fail(error, CASE_SYNTAX, "`%.63s` has shape %s, but %.220s has %s",
                         source->name, ls_shape_format(&wanted).text, what,
                         ls_shape_format(found).text);
    return check_cells(source->values, data, error) || case_error_blame(error, source->name);
}
