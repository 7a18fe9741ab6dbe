#include "oracle/backends/liberal/types.h"

#include "lib/ref/convert.h"
#include "oracle/case/domain.h"
#include "oracle/case/packed.h"

#include <math.h>

float liberal_stored(liberal_choices *w, ls_type type, float word) {
    if (isnan(word))
        return unpacked_cell(type, packed_bits(type, ls_cell_of(ls_word_of(word) | LS_WORD_NAN)));
    float cell = ls_ref_round(type, word);
    if (w->beyond == EXCESS_TRUNCATION && isfinite(cell) && fabsf(cell) > fabsf(word))
        return unpacked_cell(type, packed_bits(type, cell) - 1);
    if (w->beyond == EXCESS_NARROW_FLUSH && fabsf(cell) < ls_types[type].least_normal)
        return copysignf(0, cell);
    return cell;
}

term liberal_passed_on(liberal_choices *w, term wide, float stored) {
    return liberal_roll(w, 2) ? wide : (term){stored};
}

float liberal_cast(liberal_choices *w, ls_type from_type, float from, ls_type to_type,
                   float exact) {
    double number = ls_number_of(from_type, from);
    if (ls_is_narrow_float(to_type))
        return liberal_stored(w, to_type, liberal_roll(w, 2) ? (float)number : exact);
    if (to_type == LS_F32 || to_type == LS_BOOL || !ls_is_float(from_type))
        return exact;
    double margin = w->beyond == EXCESS_UNDEFINED_CAST;
    bool is_defined = trunc(number) >= ls_types[to_type].least + margin &&
                      trunc(number) <= ls_types[to_type].most - margin;
    w->has_cast_freely |= !is_defined;
    return is_defined ? exact : domain_uniform((domain){to_type}, liberal_roll(w, UINT64_MAX));
}
