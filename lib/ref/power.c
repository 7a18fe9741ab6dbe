#include "lib/ref/power.h"

#include "lib/ref/convert.h"
#include "lib/tensor/word.h"

#include <math.h>

/* A long double of 64 bits would round about one pair in 2^39 the wrong way. */
#if LDBL_MANT_DIG >= 113
typedef long double quadruple;
#define quadruple_pow powl
#else
__extension__ typedef __float128 quadruple;
/* glibc has it, but declares it only to gcc. */
extern quadruple quadruple_pow(quadruple, quadruple) __asm__("powf128");
#endif

/* The C library's double decides the result, unless it lies all but midway between two. Its
 * quadruple then says on which side of that midpoint the power is. It is good to an ulp or two of
 * 2^-112, so a power that comes within 2^-104 is taken to be the midpoint itself. */
float ls_ref_power(ls_type type, float base, float exponent) {
    double quick = pow((double)base, exponent);
    float inner = ls_ref_round(type, quick * (1 - 0x1p-48));
    float outer = ls_ref_round(type, quick * (1 + 0x1p-48));
    if (ls_word_of(inner) == ls_word_of(outer))
        return inner;
    // A midpoint has at most one bit more than a float.
    int scale = FLT_MANT_DIG - ilogb(quick);
    double midpoint = ldexp(rint(ldexp(quick, scale)), -scale);
    double excess = (double)(quadruple_pow(base, exponent) / midpoint - 1);
    if (fabs(excess) < 0x1p-104)
        return ls_ref_round(type, midpoint);
    return excess < 0 ? inner : outer;
}
