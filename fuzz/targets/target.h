/* A fuzz target is a file NAME.c in this folder that defines `NAME_target`. Every target makes the
 * same check; they differ in the cases that they are fed. */
#pragma once

#include "fuzz/generate/draft.h"
#include "oracle/formats/decode.h"

typedef struct fuzz_target {
    const char *name;
    const profile *cases; /* NULL for a target that takes the engine's own byte mutations */
    file_format format;   /* The format of its inputs. */
} fuzz_target;

/* The build defines EACH_TARGET from the files. */
#define DECLARE_TARGET(name) extern const fuzz_target name##_target;
EACH_TARGET(DECLARE_TARGET)
#undef DECLARE_TARGET

/* Whether the target can make a case without the excluded ops. */
static inline bool target_suits(const fuzz_target *target, op_set excluded) {
    for (ls_op op = 0; target->cases && (int)op < LS_OP_TOTAL; op++)
        if (!ls_op_is_source(op) && op != LS_OP_GRADIENT && !ops_have(excluded, op) &&
            target->cases->allows(op) && (!target->cases->is_about || target->cases->is_about(op)))
            return true;
    return !target->cases && !ops_any(excluded);
}
