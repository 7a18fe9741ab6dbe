#include "oracle/backends/fpmode.h"

#include <fenv.h>
#include <fpu_control.h>

enum {
    MOST_POOLED = 8,
};

#if defined(__x86_64__)
#include <pmmintrin.h>

/* Reads the control registers without the exception flags, which a backend may change. */
static uint64_t read_control(void) {
    fpu_control_t x87;
    _FPU_GETCW(x87);
    return (uint64_t)x87 << 32 | (_mm_getcsr() & ~(unsigned)_MM_EXCEPT_MASK);
}

static void flush_subnormals(void) {
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

#elif defined(__aarch64__)

static uint64_t read_control(void) {
    fpu_control_t control;
    _FPU_GETCW(control);
    return control;
}

static void flush_subnormals(void) {
    const fpu_control_t flush_to_zero = 1U << 24;
    _FPU_SETCW((fpu_control_t)read_control() | flush_to_zero);
}

#else
#error "the oracle knows the floating-point control registers of x86-64 and AArch64 only"
#endif

static void set_mode(fpmode mode) {
    static const int roundings[] = {
        [FPMODE_NEAREST] = FE_TONEAREST, [FPMODE_UP] = FE_UPWARD,     [FPMODE_DOWN] = FE_DOWNWARD,
        [FPMODE_ZERO] = FE_TOWARDZERO,   [FPMODE_FTZ] = FE_TONEAREST,
    };
    fesetenv(FE_DFL_ENV);
    fesetround(roundings[mode]);
    if (mode == FPMODE_FTZ)
        flush_subnormals();
}

static void set_mode_in_pool(fpmode mode, int threads) {
    if (threads > 1) {
#pragma omp parallel num_threads(threads < MOST_POOLED ? threads : MOST_POOLED)
        set_mode(mode);
    }
    set_mode(mode); // LLVM's OpenMP undoes the change to the calling thread
}

fpmode_scope fpmode_enter(fpmode mode, int threads) {
    if (mode != FPMODE_NEAREST)
        set_mode_in_pool(mode, threads);
    return (fpmode_scope){mode, threads, read_control()};
}

bool fpmode_leave(fpmode_scope scope) {
    bool kept = read_control() == scope.control;
    if (scope.mode != FPMODE_NEAREST || !kept)
        set_mode_in_pool(FPMODE_NEAREST, scope.threads);
    return kept;
}
