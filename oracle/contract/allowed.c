#include "oracle/contract/allowed.h"

static double stepped(float word, int64_t ulp) {
    uint32_t sign = ls_word_of(word) & LS_WORD_SIGN;
    int64_t magnitude = (ls_word_of(word) ^ sign) + (sign ? -ulp : ulp);
    magnitude = magnitude < LS_WORD_INFINITY ? magnitude : LS_WORD_INFINITY;
    return isinf(word) ? word : ls_cell_of(sign | (uint32_t)(magnitude > 0 ? magnitude : 0));
}

allowed widened(allowed set, error_bound bound) {
    if (!is_bounded(bound) || !has_numbers(set))
        return set;
    allowed before = rounded(set);
    include_number(&set, stepped((float)before.low, -bound.ulp));
    include_number(&set, stepped((float)before.high, bound.ulp));
    if (bound.absolute > 0) {
        include_number(&set, (float)(before.low - bound.absolute));
        include_number(&set, (float)(before.high + bound.absolute));
    }
    return set;
}
