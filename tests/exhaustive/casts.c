/* Checks every cast from F32 on all 2^32 words, in the reference and on each instruction set. It
 * takes minutes, so ctest does not run it:
 *
 *     build/peers/bin/python tests/exhaustive/cast_runs.py | exhaustive-casts [TYPE...]
 *
 * The processor's own conversions judge f16 and the integers, and ml_dtypes the other floats. Where
 * they give any NaN, the runtimes must give theirs. An integer out of range must saturate. */
#include "lib/ref/convert.h"
#include "lib/tensor/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("f16c"))) static float through_f16(float word) {
    return _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtps_ph(_mm_set_ss(word), _MM_FROUND_TO_NEAREST_INT)));
}
#else
static float through_f16(float word) {
    return (float)(__fp16)word;
}
#endif

enum {
    BLOCK = 1 << 14,
    BLOCKS = (1LL << 32) / BLOCK,
    MOST_RUNS = 1 << 18,
    RUNTIMES = LS_ISA_AVX512 + 1, /* The reference stands in the place of LS_ISA_BEST. */
};

static const char *const runtime_names[RUNTIMES] = {
    "ref", [LS_ISA_PORTABLE] = "portable", [LS_ISA_AVX2] = "avx2", [LS_ISA_AVX512] = "avx512"};

/* Consecutive words to which ml_dtypes gives one result. */
typedef struct run {
    uint32_t last;
    float result;
} run;

static float settled(float cell) {
    return isnan(cell) ? ls_cell_of(LS_WORD_NAN) : cell;
}

/* Reads a type's runs from stdin, and passes over those of the types before it. Returns NULL unless
 * they cover every word. */
static const run *read_runs(ls_type type) {
    static run runs[MOST_RUNS];
    size_t length = strlen(ls_types[type].name);
    size_t count = 0;
    memset(runs, 0xff, sizeof runs); // The runs past the end stay in order, for a binary search.
    char line[64];
    while (count < MOST_RUNS && fgets(line, sizeof line, stdin)) {
        if (strncmp(line, ls_types[type].name, length) != 0)
            continue;
        char *rest = NULL;
        runs[count].last = (uint32_t)strtoul(line + length, &rest, 16);
        runs[count].result = settled(ls_cell_of((uint32_t)strtoul(rest, NULL, 16)));
        if (runs[count++].last == UINT32_MAX)
            return runs;
    }
    return NULL;
}

static void fill_from_runs(const run *runs, uint32_t first, float *wanted) {
    for (size_t step = MOST_RUNS / 2; step > 0; step /= 2)
        runs += runs[step - 1].last < first ? step : 0;
    for (uint32_t i = 0; i < BLOCK; i++) {
        runs += runs->last < first + i;
        wanted[i] = runs->result;
    }
}

static float truncated(ls_type to, float word) {
    if (isnan(word))
        return ls_integer_cell(0);
    if (to == LS_I64 && fabsf(word) >= 0x1p31F)
        return ls_integer_cell(LS_I64_OVERFLOW);
    if (word < ls_types[to].least || word > ls_types[to].most)
        return ls_integer_cell((int32_t)(word < 0 ? ls_types[to].least : ls_types[to].most));
    return ls_integer_cell((int32_t)word);
}

static void fill_from_processor(ls_type to, const float *words, float *wanted) {
    for (int i = 0; to == LS_F32 && i < BLOCK; i++)
        wanted[i] = settled(words[i]);
    for (int i = 0; to == LS_F16 && i < BLOCK; i++)
        wanted[i] = settled(through_f16(words[i]));
    for (int i = 0; to == LS_BOOL && i < BLOCK; i++)
        wanted[i] = ls_integer_cell(words[i] != 0);
    for (int i = 0; !ls_is_float(to) && to != LS_BOOL && i < BLOCK; i++)
        wanted[i] = truncated(to, words[i]);
}

/* Returns whether the call was refused. One that is refused for an i64 has written its cells. */
static bool cast_block(int runtime, ls_type to, float *words, float *got) {
    if (runtime == LS_ISA_BEST) {
        for (int i = 0; i < BLOCK; i++)
            got[i] = ls_ref_cast(LS_F32, to, words[i]);
        return false;
    }
    ls_tensor x = ls_tensor_over(&(ls_shape){1, {BLOCK}}, words);
    ls_tensor into = ls_tensor_over(&(ls_shape){1, {BLOCK}, .type = to}, got);
    memset(got, 0x55, BLOCK * sizeof *got); // Or the runtime before could answer for this one.
    return !ls_apply(LS_OP_CAST, (const ls_tensor *[]){&x}, 1,
                     &(ls_attr){LS_KEY_TYPE, .integer = to}, 1, &into,
                     &(ls_schedule){.threads = 1, .isa = (ls_isa)runtime}, NULL);
}

static bool can_run(int runtime) {
    return ls_isa_supported((ls_isa)runtime);
}

static void check_block(ls_type to, const run *runs, uint32_t first, int64_t wrong[RUNTIMES]) {
    float words[BLOCK];
    float wanted[BLOCK];
    float got[BLOCK];
    for (uint32_t i = 0; i < BLOCK; i++)
        words[i] = ls_cell_of(first + i);
    if (runs)
        fill_from_runs(runs, first, wanted);
    else
        fill_from_processor(to, words, wanted);
    // The first word of a block is its only infinity, if it has one.
    bool overflows = to == LS_I64 && ls_integer_of(wanted[0]) == LS_I64_OVERFLOW;
    for (int runtime = 0; runtime < RUNTIMES; runtime++) {
        if (!can_run(runtime))
            continue;
        bool is_refusal_wrong = cast_block(runtime, to, words, got) != (overflows && runtime > 0);
        if (!is_refusal_wrong && memcmp((void *)got, (void *)wanted, sizeof got) == 0)
            continue;
        for (uint32_t i = 0; i < BLOCK; i++)
            if ((is_refusal_wrong || ls_word_of(got[i]) != ls_word_of(wanted[i])) &&
                wrong[runtime]++ == 0)
                printf("wrong: %s casts 0x%08" PRIx32 " to %s as 0x%08" PRIx32 ", not 0x%08" PRIx32
                       "\n",
                       runtime_names[runtime], first + i, ls_types[to].name, ls_word_of(got[i]),
                       ls_word_of(wanted[i]));
    }
}

static bool check_type(ls_type to) {
    bool is_by_ml_dtypes = ls_is_narrow_float(to) && to != LS_F16;
    const run *runs = is_by_ml_dtypes ? read_runs(to) : NULL;
    if (is_by_ml_dtypes && !runs) {
        printf("%s: not checked, since stdin lacks what cast_runs.py prints\n", ls_types[to].name);
        return false;
    }
    int64_t wrong[RUNTIMES] = {0};
#pragma omp parallel for schedule(dynamic, 256) reduction(+ : wrong)
    for (uint32_t block = 0; block < BLOCKS; block++)
        check_block(to, runs, block * BLOCK, wrong);
    bool is_right = true;
    printf("%s: of 2^32 words, wrong in", ls_types[to].name);
    for (int runtime = 0; runtime < RUNTIMES; runtime++) {
        if (can_run(runtime))
            printf("%s %s %" PRId64, runtime > 0 ? "," : "", runtime_names[runtime],
                   wrong[runtime]);
        is_right &= wrong[runtime] == 0;
    }
    putchar('\n');
    fflush(stdout);
    return is_right;
}

int main(int argc, char **argv) {
    int checked = 0;
    int failed = 0;
    FOR_EACH_TYPE (type) {
        bool is_named = argc == 1;
        for (int argument = 1; argument < argc; argument++)
            is_named |= strcmp(argv[argument], ls_types[type].name) == 0;
        checked += is_named;
        failed += is_named && !check_type(type);
    }
    if (checked < argc - 1)
        puts("an argument is no type");
    return failed > 0 || checked < argc - 1;
}
