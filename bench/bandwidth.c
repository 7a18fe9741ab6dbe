/* Prints the memory bandwidth of all cores in bytes a second, as STREAM's Add counts it: two arrays
 * read and one written, of 64 MiB each. It is the better of plain stores and of those that go past
 * the caches, and uses nothing of the library's. */
#include "oracle/support/median.h"
#include "oracle/support/status.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CELLS = 1 << 24,
    PART_CELLS = 1 << 16,
    ROUNDS = 101,
    HUGE_PAGE = 1 << 21,
};

typedef void loop(float *out, const float *left, const float *right);

static void plain(float *out, const float *left, const float *right) {
#pragma omp parallel for simd
    for (int i = 0; i < CELLS; i++)
        out[i] = left[i] + right[i];
}

#ifdef __x86_64__
#include <immintrin.h>

/* Apart, since clang does not pass the attribute on to a parallel loop. */
__attribute__((target("avx"))) static void stream_part(float *out, const float *left,
                                                       const float *right) {
    for (int i = 0; i < PART_CELLS; i += 8)
        _mm256_stream_ps(out + i, _mm256_load_ps(left + i) + _mm256_load_ps(right + i));
}

static void streamed(float *out, const float *left, const float *right) {
#pragma omp parallel for
    for (int i = 0; i < CELLS; i += PART_CELLS)
        stream_part(out + i, left + i, right + i);
}
#define STREAMED (__builtin_cpu_supports("avx") ? streamed : plain)
#else
#define STREAMED plain
#endif

static double bandwidth_of(loop *run, float *const *arrays) {
    double seconds[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = omp_get_wtime();
        run(arrays[0], arrays[1], arrays[2]);
        seconds[round] = omp_get_wtime() - start;
    }
    return 3.0 * CELLS * sizeof(float) / median_of(seconds, ROUNDS);
}

int main(void) {
    float *arrays[3];
    for (int i = 0; i < 3; i++) {
        arrays[i] = required(aligned_alloc(HUGE_PAGE, CELLS * sizeof(float)));
        madvise(arrays[i], CELLS * sizeof(float), MADV_HUGEPAGE);
        memset(arrays[i], 0x3f, CELLS * sizeof(float));
    }
    double both[] = {bandwidth_of(plain, arrays), bandwidth_of(STREAMED, arrays)};
    printf("%.0f\n", both[0] > both[1] ? both[0] : both[1]);
    for (int i = 0; i < 3; i++)
        free(arrays[i]);
    return 0;
}
