/* The structure-aware mutator as a library for AFL_CUSTOM_MUTATOR_LIBRARY. */
#include "fuzz/engine/this_target.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/shared/state.h"

#include <stdlib.h>

typedef struct mutator {
    dice dice;
    unsigned char text[MOST_INPUT_BYTES];
} mutator;

LS_API void *afl_custom_init(const void *afl, unsigned seed) {
    (void)afl;
    mutator *state = calloc(1, sizeof *state);
    if (state)
        *state = (mutator){.dice.seed = seed};
    return state;
}

LS_API size_t afl_custom_fuzz(void *data, const unsigned char *text, size_t length,
                              unsigned char **out, const unsigned char *other, size_t other_length,
                              size_t room) {
    mutator *state = data;
    profile wanted = this_profile();
    bytes donor = {other, other && chance(&state->dice, 6) ? other_length : 0};
    room = room < MOST_INPUT_BYTES ? room : MOST_INPUT_BYTES;
    *out = state->text;
    length =
        mutate(&wanted, random_bits(&state->dice), (bytes){text, length}, donor, state->text, room);
    // libFuzzer stacks mutations by itself.
    while (length > 0 && chance(&state->dice, 40))
        length = mutate(&wanted, random_bits(&state->dice), (bytes){state->text, length},
                        (bytes){0}, state->text, room);
    return length;
}

LS_API void afl_custom_deinit(void *data) {
    free(data);
}
