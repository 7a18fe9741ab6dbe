/* Fused kernels for the composites, written as a kernel author would and not as their expansions.
 */
#pragma once

#include <lockstep/plugin.h>

typedef enum fused_flaw {
    FUSED_SOUND,
    FUSED_SILU_OFF,     /* silu is 24 ulp too large. */
    FUSED_BETA_IGNORED, /* linear adds the bias unscaled. */
    FUSED_BIAS_IN_HALF, /* linear keeps 11 bits of the bias. */
} fused_flaw;

extern fused_flaw the_fused_flaw;

/* It has kernels for silu and linear. */
extern const ls_plugin fused_plugin;
