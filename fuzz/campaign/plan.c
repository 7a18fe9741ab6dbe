#include "fuzz/campaign/plan.h"

#include <unistd.h>

#define LIST_TARGET(name) &name##_target,
const fuzz_target *const fuzz_targets[] = {EACH_TARGET(LIST_TARGET) NULL};

const char *const engine_names[] = {"libfuzzer", "afl", NULL};

path target_program(engine_kind engine, const fuzz_target *target) {
    return libexec_path(path_of("%s/%s", engine_names[engine], target->name).text);
}

bool target_is_built(engine_kind engine, const fuzz_target *target) {
    path program = target_program(engine, target);
    return access(program.text, X_OK) == 0 ||
           complain_false(0,
                          "%s is not built; it needs %s, which ci/setup installs, and then a new "
                          "configure and build",
                          program.text,
                          engine == ENGINE_AFL ? "AFL++ (or pass --engine libfuzzer)"
                                               : "clang with its sanitizer runtimes");
}
