/* What oneDNN may use of this CPU. ONEDNN_MAX_CPU_ISA lowers it. */
#pragma once

#include <oneapi/dnnl/dnnl.h>
#include <stdbool.h>

/* The value of each instruction set has the bits of those that it includes. */
static inline bool cpu_has(dnnl_cpu_isa_t isa) {
    return (dnnl_get_effective_cpu_isa() & isa) == isa;
}

/* Without it, sums of pairs of 8-bit products saturate in 16 bits. */
static inline bool cpu_has_vnni(void) {
    return cpu_has(dnnl_cpu_isa_avx2_vnni) || cpu_has(dnnl_cpu_isa_avx512_core_vnni);
}
