/* Why a case, or a part of one, was not run on a backend. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct decline {
    bool is_by_backend; /* If false, Lockstep left the case out before the backend saw it. */
    char reason[160];   /* empty if nothing was declined */
} decline;

static inline decline decline_for(bool is_by_backend, const char *reason) {
    decline why = {is_by_backend, ""};
    snprintf(why.reason, sizeof why.reason, "%.159s", reason[0] ? reason : "it gives no reason");
    return why;
}
