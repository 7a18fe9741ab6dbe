/* A fuzz target is a file NAME.c in this folder that defines `NAME_target`. Every target makes the
 * same check; they differ in the cases that they are fed. */
#pragma once

#include "fuzz/generate/draft.h"
#include "oracle/formats/decode.h"

typedef struct fuzz_target {
    const char *name;
    const profile *cases; /* NULL for a target that takes the engine's own byte mutations */
    file_format format;   /* of its inputs */
} fuzz_target;

/* The build defines EACH_TARGET from the files. */
#define DECLARE_TARGET(name) extern const fuzz_target name##_target;
EACH_TARGET(DECLARE_TARGET)
#undef DECLARE_TARGET

/* The target that this program or mutator was built for. */
extern const fuzz_target *const this_target;

/* If this is set, a number with a bit for each op that no case may have. */
#define EXCLUDED_OPS_VARIABLE "LOCKSTEP_EXCLUDED_OPS"

/* That target's profile, with those ops excluded. */
profile this_profile(void);
