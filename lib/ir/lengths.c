#include "lib/ir/lengths.h"

#include "lib/tensor/error.h"

#include <inttypes.h>

ls_status ls_check_lengths(const ls_attrs *attrs, ls_key key, int count, int64_t least,
                           int64_t most, ls_error *error) {
    ls_list list = attrs->of[key].list;
    if (ls_attrs_omit(attrs, key))
        return LS_OK;
    if (list.length != (size_t)count)
        return ls_fail(error, LS_BAD_AXIS, "`%s` has %zu number%s, but must have %d",
                       ls_keys[key].name, list.length, list.length == 1 ? "" : "s", count);
    for (int i = 0; i < count; i++)
        if (list.items[i] < least || list.items[i] > most)
            return ls_fail(error, list.items[i] < least ? LS_BAD_AXIS : LS_TOO_LARGE,
                           "`%s` holds %" PRId64 ", but must be from %" PRId64 " to %" PRId64,
                           ls_keys[key].name, list.items[i], least, most);
    return LS_OK;
}
