#include "oracle/check/canary.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_BYTES = 1 << 20, /* The longest case text that is kept as a canary. */
};

const char *canary_after(canaries *kept, const char *text, size_t length, const verdict *v,
                         uint64_t interval) {
    const char *due = NULL;
    FOR_EACH_OP (op) {
        if (ops_have(v->declined_ops, op) && ++kept->declines[op] % interval == 0 &&
            kept->texts[op])
            due = kept->texts[op];
        if (ops_any(v->declined_ops) || !ops_have(v->judged_ops, op))
            continue;
        kept->declines[op] = 0;
        if (!kept->texts[op] && v->outcome == OUTCOME_OK && length <= MOST_BYTES &&
            !memchr(text, '\0', length))
            kept->texts[op] = strndup(text, length);
    }
    return due;
}

void canaries_free(canaries *kept) {
    for (int op = 0; op < LS_OP_TOTAL; op++)
        free(kept->texts[op]);
}
