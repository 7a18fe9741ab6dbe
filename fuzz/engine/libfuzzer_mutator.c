/* The structure-aware mutator, as libFuzzer calls it. */
#include "fuzz/engine/this_target.h"
#include "fuzz/generate/mutate.h"

LS_API size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    profile wanted = this_profile();
    return mutate(&wanted, seed, (bytes){data, size}, (bytes){0}, data, room);
}

/*
 * libFuzzer calls this as often as the mutator, which is too often, so only one call in eight
 * crosses two cases.
 */
LS_API size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                        size_t other_size, uint8_t *out, size_t room,
                                        unsigned seed) {
    bytes donor = {other, seed % 8 == 0 ? other_size : 0};
    profile wanted = this_profile();
    return mutate(&wanted, seed, (bytes){data, size}, donor, out, room);
}
