/* Puts the calling thread's floating-point control register at its default (round to nearest, keep
 * subnormals), and back. */
#pragma once

#ifdef __x86_64__

#include <stdbool.h>
#include <xmmintrin.h>

typedef unsigned ls_control;

#define LS_MXCSR_DEFAULT 0x1f80U
#define LS_MXCSR_FLAGS 0x3fU

/* Writing the register stalls the pipeline, so it is written only if it is not at its default. */
static inline bool ls_control_is_default(ls_control control) {
    return (control & ~LS_MXCSR_FLAGS) == LS_MXCSR_DEFAULT;
}

static inline ls_control ls_control_enter(void) {
    ls_control callers = _mm_getcsr();
    if (!ls_control_is_default(callers))
        _mm_setcsr(LS_MXCSR_DEFAULT);
    return callers;
}

static inline void ls_control_leave(ls_control callers) {
    if (!ls_control_is_default(callers))
        _mm_setcsr(callers);
}

#else

#include <fenv.h>

typedef fenv_t ls_control;

static inline ls_control ls_control_enter(void) {
    ls_control callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void ls_control_leave(ls_control callers) {
    fesetenv(&callers);
}

#endif
