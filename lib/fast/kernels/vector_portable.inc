/* The baseline's part of vector.h: four lanes, which the compiler maps to what every CPU of the
 * target has. */
#define OF_ISA(name) name##_portable

typedef double four_doubles __attribute__((vector_size(4 * sizeof(double))));

LS_INLINE floats load_some(const float *cells, int count) {
    return (floats){cells[0], count > 1 ? cells[1] : 0, count > 2 ? cells[2] : 0, 0};
}

LS_INLINE void store_some(float *cells, floats value, int count) {
    cells[0] = value[0];
    if (count > 1)
        cells[1] = value[1];
    if (count > 2)
        cells[2] = value[2];
}

LS_INLINE doubles widen_low(floats value) {
    return (doubles){value[0], value[1]};
}

LS_INLINE doubles widen_high(floats value) {
    return (doubles){value[2], value[3]};
}

LS_INLINE floats narrow(doubles low, doubles high) {
    four_doubles all = {low[0], low[1], high[0], high[1]};
    return __builtin_convertvector(all, floats);
}

LS_INLINE doubles multiply_add(doubles a, doubles b, doubles c) {
    return a * b + c;
}

LS_INLINE bool differ(floats a, floats b) {
    double_words changed = (double_words)a ^ (double_words)b;
    return (changed[0] | changed[1]) != 0;
}

LS_INLINE words lane_numbers(void) {
    return (words){0, 1, 2, 3};
}

LS_INLINE floats square_root(floats value) {
    return (floats){__builtin_sqrtf(value[0]), __builtin_sqrtf(value[1]), __builtin_sqrtf(value[2]),
                    __builtin_sqrtf(value[3])};
}

LS_INLINE floats lesser(floats a, floats b) {
    return (floats)(((a < b) & (words)a) | (~(a < b) & (words)b));
}

LS_INLINE floats greater(floats a, floats b) {
    return (floats)(((a > b) & (words)a) | (~(a > b) & (words)b));
}

LS_INLINE floats exchange_lanes(floats value, int distance) {
    return (floats){value[distance], value[1 ^ distance], value[2 ^ distance], value[3 ^ distance]};
}

LS_INLINE floats pick_lanes(floats value, words index) {
    return (floats){value[index[0]], value[index[1]], value[index[2]], value[index[3]]};
}

LS_INLINE doubles load_widened(const float *cells) {
    return (doubles){cells[0], cells[1]};
}

LS_INLINE floats choose(words mask, floats if_set, floats if_clear) {
    return (floats)((mask & (words)if_set) | (~mask & (words)if_clear));
}

LS_INLINE floats even_lanes(floats a, floats b) {
    return (floats){a[0], a[2], b[0], b[2]};
}

LS_INLINE floats zip_low(floats a, floats b) {
    return (floats){a[0], b[0], a[1], b[1]};
}

LS_INLINE floats zip_high(floats a, floats b) {
    return (floats){a[2], b[2], a[3], b[3]};
}

LS_INLINE void store_past_caches(float *cells, floats value) {
    __builtin_memcpy(cells, &value, sizeof value);
}

LS_INLINE void fence_stores(void) {}
