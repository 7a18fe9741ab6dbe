#include "lib/fast/machine.h"

#include "lib/tensor/error.h"

#include <omp.h>

/* Returns NULL if this CPU lacks the instruction set. */
static const ls_kernels *kernels_for(ls_isa isa) {
    bool best = isa == LS_ISA_BEST;
#ifdef __x86_64__
    __builtin_cpu_init(); // the caller may be a constructor that runs before the compiler's
    if ((best || isa == LS_ISA_AVX512) && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq"))
        return &ls_kernels_avx512;
    if ((best || isa == LS_ISA_AVX2) && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma"))
        return &ls_kernels_avx2;
#endif
    return best || isa == LS_ISA_PORTABLE ? &ls_kernels_portable : NULL;
}

bool ls_isa_supported(ls_isa isa) {
    return kernels_for(isa) != NULL;
}

ls_status ls_machine_from(ls_machine *machine, const ls_schedule *schedule, ls_error *error) {
    ls_schedule given = schedule ? *schedule : (ls_schedule){0};
    if (given.threads < 0 || given.threads > LS_MAX_THREADS)
        return ls_fail(error, LS_BAD_ARGUMENT, "%d threads is not between 0 and %d", given.threads,
                       LS_MAX_THREADS);
    if (given.grain < 0)
        return ls_fail(error, LS_BAD_ARGUMENT, "the grain is negative");
    machine->kernels = kernels_for(given.isa);
    if (!machine->kernels)
        return ls_fail(error, LS_BAD_ARGUMENT, "this CPU lacks instruction set %d", (int)given.isa);
    machine->threads = given.threads > 0 ? given.threads : omp_get_max_threads();
    if (machine->threads > LS_MAX_THREADS)
        machine->threads = LS_MAX_THREADS;
    machine->grain = given.grain > 0 ? given.grain : LS_DEFAULT_GRAIN;
    return LS_OK;
}
