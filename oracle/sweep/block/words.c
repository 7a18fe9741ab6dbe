#include "oracle/sweep/block/words.h"

#include "oracle/case/packed.h"

word_range every_word_of(ls_type type) {
    uint64_t count = type == LS_BOOL ? 2 : UINT64_C(1) << 8 * ls_types[type].bytes;
    return (word_range){type, !ls_is_float(type), 0, count};
}

static uint64_t sign_bit_of(ls_type type) {
    return UINT64_C(1) << (8 * ls_types[type].bytes - 1);
}

/* Writes all the words of a range. */
static void fill_words(word_range words, float *cells) {
    ls_type type = words.type;
    if (!ls_is_float(type)) {
        int64_t first = (int64_t)ls_types[type].least + (int64_t)words.first;
        for (uint64_t i = 0; i < words.count; i++)
            cells[i] = ls_integer_cell(first + (int64_t)i);
        return;
    }
    uint32_t sign = (uint32_t)sign_bit_of(type);
    for (uint64_t i = 0; i < words.count; i++) {
        uint32_t bits = (uint32_t)(words.first + i);
        if (words.by_value)
            bits = bits & sign ? bits - sign : 2 * sign - 1 - bits;
        cells[i] = ls_cell_of(bits);
    }
    for (uint64_t i = 0; type != LS_F32 && i < words.count; i++)
        cells[i] = unpacked_cell(type, ls_word_of(cells[i]));
}

float word_at(word_range words, uint64_t place) {
    float word = 0;
    fill_words((word_range){words.type, words.by_value, place, 1}, &word);
    return word;
}

uint64_t place_of(word_range words, float word) {
    if (!ls_is_float(words.type))
        return (uint64_t)(ls_integer_of(word) - (int64_t)ls_types[words.type].least);
    uint64_t sign = sign_bit_of(words.type);
    uint64_t bits = packed_bits(words.type, word);
    if (!words.by_value)
        return bits;
    return bits & sign ? 2 * sign - 1 - bits : bits + sign;
}

static void fill_pairs(word_range pairs, float *const operands[2]) {
    uint64_t each = every_word_of(pairs.type).count;
    word_range right = pairs;
    for (uint64_t done = 0; done < pairs.count; done += right.count) {
        right.first = (pairs.first + done) % each;
        right.count = each - right.first;
        right.count = right.count < pairs.count - done ? right.count : pairs.count - done;
        fill_words(right, operands[1] + done);
        float left = word_at(pairs, (pairs.first + done) / each);
        for (uint64_t i = 0; i < right.count; i++)
            operands[0][done + i] = left;
    }
}

void sweep_fill(const sweep_order *block, float *const operands[2], int64_t count) {
    word_range words = block->words;
    words.count = words.count < (uint64_t)count ? words.count : (uint64_t)count;
    if (block->side == SWEEP_BOTH) {
        fill_pairs(words, operands);
    } else {
        float *swept = operands[block->side];
        float *other = operands[!block->side];
        float partner = block->partner;
        for (uint64_t i = 0; other != swept && i < words.count; i++)
            other[i] = partner;
        fill_words(words, swept);
    }
    for (int side = 0; side < 2; side++)
        for (int64_t i = (int64_t)words.count; i < count; i++)
            operands[side][i] = operands[side][i - 1];
}
