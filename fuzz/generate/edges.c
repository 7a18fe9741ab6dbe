#include "fuzz/generate/edges.h"

#include "fuzz/generate/words.h"

#include <math.h>

double least_in(domain values) {
    return values.has_range ? ls_number_of(values.type, values.least) : ls_types[values.type].least;
}

double most_in(domain values) {
    return values.has_range ? ls_number_of(values.type, values.most) : ls_types[values.type].most;
}

static double random_sign(dice *d) {
    return chance(d, 50) ? -1 : 1;
}

/* The gap from a number to the type's next value away from zero. */
static double gap_at(ls_type type, double number) {
    const ls_type_info *info = &ls_types[type];
    if (!ls_is_float(type) || !isfinite(number))
        return 1;
    return ldexp(1, ilogb(fmax(fabs(number), info->least_normal)) + 1 - info->precision);
}

float fitted_cell(domain values, ls_type from, float cell) {
    if (from == values.type && domain_holds(values, cell))
        return cell;
    return domain_nearest(values, ls_number_of(from, cell));
}

float ordinary_cell(dice *d, domain values) {
    if (is_plain_f32(values))
        return ordinary_word(d);
    if (values.has_range || values.type == LS_BOOL || (!ls_is_float(values.type) && chance(d, 40)))
        return domain_uniform(values, random_bits(d));
    if (!ls_is_float(values.type))
        return domain_nearest(values,
                              (double)random_between(d, least_in(values) < 0 ? -16 : 0, 16));
    float word = ordinary_word(d);
    if (values.type != LS_BF16 && (fabsf(word) > 16 || fabsf(word) < 0x1p-6F))
        word = ldexpf(frexpf(word, &(int){0}), (int)random_between(d, -3, 4));
    return domain_nearest(values, word);
}

float related_cell(dice *d, domain values, float cell) {
    if (is_plain_f32(values))
        return related_word(d, cell);
    double number = ls_number_of(values.type, cell);
    if (chance(d, 40))
        number += (double)random_between(d, -2, 2) * gap_at(values.type, number) / 2;
    if (!ls_is_float(values.type) && chance(d, 30))
        number += random_sign(d);
    return domain_nearest(values, chance(d, 30) ? -number : number);
}

/* Wrapping starts at the ends, and a narrower type's at a power of two. */
static double special_integer(dice *d, domain values) {
    int bits = ilogb(fmax(most_in(values), 1));
    switch (random_index(d, 6)) {
    case 0:
    case 1:
        return least_in(values) + chance(d, 25);
    case 2:
    case 3:
        return most_in(values) - chance(d, 25);
    case 4:
        return (double)random_between(d, -1, 1);
    default:
        return ldexp(least_in(values) < 0 ? random_sign(d) : 1, (int)random_between(d, 0, bits)) +
               (double)random_between(d, -1, 1);
    }
}

/* The size of a number at which some op on this float type changes its behaviour. */
static double float_threshold(dice *d, ls_type type) {
    const ls_type_info *info = &ls_types[type];
    double tiny = ls_least_subnormal(type);
    double whole = ldexp(1, info->precision); // Past this, not every integer is held.
    const double ends[] = {info->most, info->least_normal, tiny};
    double end = RANDOM_ITEM(d, ends);
    const double thresholds[] = {
        end,
        end,
        end,
        end / 2,
        tiny * (double)random_between(d, 1, (INT64_C(1) << (info->precision - 1)) - 1),
        tiny * (double)random_between(d, 1, 3),
        sqrt(end), // Squares overflow, turn subnormal or vanish.
        log(end),  // So does exp.
        whole,
        1 / whole, // Adding this to one is a tie.
        (double)random_between(d, 0, 8) + 0.5,
    };
    return RANDOM_ITEM(d, thresholds);
}

static float special_float(dice *d, domain values) {
    ls_type type = values.type;
    size_t roll = random_index(d, 10);
    if (values.has_range && roll < 4)
        return chance(d, 50) ? values.least : values.most;
    if (roll < 3) {
        // Most of F32's special words lie outside a narrower type, and would all become its ends.
        float word = special_word(d);
        float size = fabsf(word);
        if (!isnormal(word) || (size <= most_in(values) && size >= ls_types[type].least_normal))
            return domain_nearest(values, word);
    }
    if (roll == 3)
        return domain_nearest(values, random_sign(d) * (chance(d, 50) ? 0 : INFINITY));
    if (roll == 4)
        return domain_bits(values, random_bits(d));
    float cell = domain_nearest(values, random_sign(d) * float_threshold(d, type));
    return chance(d, 50) ? cell : related_cell(d, values, cell);
}

float special_cell(dice *d, domain values) {
    if (is_plain_f32(values))
        return special_word(d);
    return ls_is_float(values.type) ? special_float(d, values)
                                    : domain_nearest(values, special_integer(d, values));
}

/* A number halfway between two values of a float type, or one of those values. */
static double float_edge(dice *d, ls_type from, ls_type to) {
    const ls_type_info *info = &ls_types[to];
    double size = chance(d, 40) ? float_threshold(d, to) : ordinary_cell(d, (domain){to});
    if (!ls_is_float(from) || chance(d, 25)) {
        double most = fmin(info->most, ls_types[from].most);
        int least = ls_is_float(from) ? ilogb(info->least_normal) : 0;
        size = ldexp(1 + (double)(random_bits(d) >> 40) * 0x1p-24,
                     (int)random_between(d, least, ilogb(most)));
    }
    size = chance(d, 8) ? 0 : fabsf(domain_nearest((domain){to}, size));
    return random_sign(d) * (size + (chance(d, 85) ? gap_at(to, size) / 2 : 0));
}

static double integer_edge(dice *d, ls_type to) {
    double whole = chance(d, 50) ? special_integer(d, (domain){to})
                                 : (double)random_between(d, -130, 260) / (chance(d, 50) ? 1 : 16);
    return trunc(whole) + (double)random_between(d, -2, 2) / 2;
}

double conversion_edge(dice *d, ls_type from, ls_type to) {
    double number = ls_is_float(to) ? float_edge(d, from, to) : integer_edge(d, to);
    if (chance(d, 45))
        return number;
    double nudge = gap_at(from, number);
    double room = gap_at(to, number) / nudge;
    if (room > 4 && chance(d, 40))
        nudge = ldexp(nudge, (int)random_between(d, 0, ilogb(room) - 2));
    return number + random_sign(d) * nudge;
}
