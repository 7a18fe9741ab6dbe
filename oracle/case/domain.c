#include "oracle/case/domain.h"

#include "lib/ref/convert.h"
#include "oracle/case/packed.h"

#include <math.h>

static double least_of(domain values) {
    return values.has_range ? ls_number_of(values.type, values.least) : ls_types[values.type].least;
}

static double most_of(domain values) {
    return values.has_range ? ls_number_of(values.type, values.most) : ls_types[values.type].most;
}

bool domain_holds(domain values, float cell) {
    double number = ls_number_of(values.type, cell);
    return is_value_of(values.type, cell) &&
           (!values.has_range || (number >= least_of(values) && number <= most_of(values)));
}

float domain_nearest(domain values, double number) {
    const ls_type_info *info = &ls_types[values.type];
    bool is_kept = isnan(number) || (isinf(number) && info->has_infinities);
    if (values.has_range || !ls_is_float(values.type) || !is_kept) {
        number = isnan(number) ? 0 : number;
        number = number < least_of(values) ? least_of(values) : number;
        number = number > most_of(values) ? most_of(values) : number;
    }
    return ls_is_float(values.type) ? ls_ref_round(values.type, number)
                                    : ls_integer_cell(llrint(number));
}

static uint64_t integer_count(domain values) {
    return (uint64_t)(most_of(values) - least_of(values)) + 1;
}

float domain_iota(domain values, uint64_t index) {
    if (ls_is_float(values.type))
        return values.has_range ? domain_nearest(values, (double)index)
                                : ls_ref_round(values.type, (double)index);
    int64_t count = (int64_t)integer_count(values);
    int64_t least = (int64_t)least_of(values);
    return ls_integer_cell(least + (((int64_t)index - least) % count + count) % count);
}

float domain_uniform(domain values, uint64_t random) {
    if (!ls_is_float(values.type))
        return ls_integer_cell((int64_t)least_of(values) +
                               (int64_t)((random >> 32) * integer_count(values) >> 32));
    double share = (double)(random >> 40) * 0x1p-24;
    return ls_ref_round(values.type, values.has_range
                                         ? least_of(values) * (1 - share) + most_of(values) * share
                                         : 2 * share - 1);
}

float domain_bits(domain values, uint64_t random) {
    if (!ls_is_float(values.type))
        return domain_uniform(values, random);
    float cell = unpacked_cell(values.type, random >> (64 - 8 * ls_types[values.type].bytes));
    return domain_holds(values, cell) ? cell : domain_uniform(values, random << 32);
}
