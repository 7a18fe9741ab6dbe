#include "oracle/check/canary.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_BYTES = 1 << 20, /* of a case that is kept */
};

const char *canary_after(canaries *kept, const char *text, size_t length, const verdict *v,
                         uint64_t interval) {
    const char *due = NULL;
    for (int op = 0; op < LS_OP_TOTAL; op++) {
        if (v->declined_ops >> op & 1 && ++kept->declines[op] % interval == 0 && kept->texts[op])
            due = kept->texts[op];
        if (v->declined_ops || !(v->judged_ops >> op & 1))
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
