#include "fuzz/campaign/corpus.h"

#include "fuzz/generate/models.h"
#include "fuzz/generate/mutate.h"
#include "oracle/case/edit.h"
#include "oracle/case/file.h"
#include "oracle/case/find.h"
#include "oracle/case/read.h"
#include "oracle/case/write.h"
#include "oracle/check/cost.h"
#include "oracle/formats/npy.h"
#include "oracle/formats/onnx/export.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    GENERATED_SEEDS = 4,
    ENCODED_SEEDS = 100,
    MOST_WINDOWS = 300, /* Of one seed. */
    SMALL_SEED_BYTES = 1 << 17,
    /* Once a target's corpus has this many files, AFL++'s finds stay in its own queue. */
    MOST_FILES = 40000,
};

typedef struct seeding {
    const campaign_folder *folder;
    const campaign_plan *plan;
    bool failed;
} seeding;

bool corpus_add(const char *corpus, const char *text, size_t length) {
    path where = path_of("%s/%016" PRIx64, corpus, XXH3_64bits(text, length));
    return access(where.text, F_OK) == 0 || file_save(where.text, text, length, false);
}

/* The case in the target's format, for the caller to free, or NULL if it has no such form. */
static char *encode(const fuzz_target *target, bytes text, size_t *length) {
    test_case *c = read_bytes(text);
    char *encoded = NULL;
    instance built = {0};
    case_error error;
    if (c && case_refusal(c).kind == LS_OK && instance_open(&built, c) &&
        memory_for(&built, NULL, false) <= SMALL_SEED_BYTES && instance_load(&built, 0))
        encoded = target->format == FORMAT_ONNX ? onnx_export(c, *length % 4 == 0, length, &error)
                                                : npy_write(built.sources[0], length);
    instance_close(&built);
    case_free(c);
    return encoded;
}

static bool add_seed(const char *corpus, const fuzz_target *target, bytes text) {
    if (target->format == FORMAT_CASE)
        return text.length == 0 || corpus_add(corpus, text.start, text.length);
    size_t length = text.length;
    char *encoded = encode(target, text, &length);
    bool added = !encoded || length > MOST_INPUT_BYTES || corpus_add(corpus, encoded, length);
    free(encoded);
    return added;
}

static profile seed_profile(const seeding *s, const fuzz_target *target) {
    profile wanted =
        profile_within(target->cases, s->plan->order.info, s->plan->order.terms, s->plan->excluded);
    wanted.excluded_types = s->plan->excluded_types;
    return wanted;
}

/*
 * Adds a seed to the corpus of each target. If the text is empty, or too long for the engines, a
 * case from the mutator is added instead.
 */
static void seed_targets(seeding *s, unsigned targets, uint64_t seed, const char *text,
                         size_t length) {
    for (size_t i = 0; fuzz_targets[i] && !s->failed; i++) {
        if (!(targets >> i & 1))
            continue;
        char fitted[MOST_INPUT_BYTES];
        bytes input = {text, length};
        if (length == 0 || length > sizeof fitted) {
            profile wanted =
                seed_profile(s, fuzz_targets[i]->cases ? fuzz_targets[i] : &graph_target);
            input =
                (bytes){fitted, mutate(&wanted, seed, input, (bytes){0}, fitted, sizeof fitted)};
        }
        path corpus = corpus_path(s->folder, fuzz_targets[i]);
        if (!folder_make(corpus.text) || !add_seed(corpus.text, fuzz_targets[i], input))
            s->failed = !complain_false(errno, "cannot write in %s", corpus.text);
    }
}

/* Adds about as many windows of a seed as it has ops, at small sizes, to the motifs' corpus. */
static void seed_windows(seeding *s, const test_case *c) {
    unsigned targets = 0;
    for (size_t i = 0; fuzz_targets[i]; i++)
        targets |= (unsigned)(fuzz_targets[i] == &motifs_target) << i;
    model whole;
    bool is_cut = model_open(&whole, c) && whole.ops.length > 1;
    profile wanted = seed_profile(s, &motifs_target);
    wanted.model = &whole;
    for (size_t i = 0;
         is_cut && s->plan->targets & targets && i < whole.ops.length && i < MOST_WINDOWS; i++) {
        char *text = fresh_case(&wanted, splitmix64(s->plan->seed, i));
        if (text)
            seed_targets(s, targets, 0, text, strlen(text));
        is_cut = text;
        free(text);
    }
    model_close(&whole);
}

static void seed_from_file(void *context, const char *where, const char *trouble) {
    seeding *s = context;
    case_error error = {0};
    size_t length;
    char *text = trouble ? NULL : case_file_load(where, &length, &error);
    bool is_model = text && format_of(text, length) == FORMAT_ONNX;
    test_case *c = text ? (is_model ? case_decode : case_read)(text, length, &error) : NULL;
    if (c)
        seed_windows(s, c);
    free(text);
    if (c && !is_model) {
        text = required(case_write(c, (write_style){0}, &length));
        seed_targets(s, s->plan->targets, 0, text, length);
        free(text);
    } else if (!c && error.at.line > 0) {
        complain(0, "%s:%d:%d: %s", where, error.at.line, error.at.column, error.message);
    } else if (!c) {
        complain(0, "%s: %s", where, trouble ? trouble : error.message);
    }
    s->failed |= !c;
    case_free(c);
}

/* A full disk leaves empty files in the corpus. */
static void remove_empty_files(const char *corpus) {
    listing list = folder_list(corpus);
    for (int i = 0; i < list.count; i++) {
        path where = path_of("%s/%s", corpus, list.entries[i]->d_name);
        struct stat status;
        if (stat(where.text, &status) == 0 && status.st_size == 0)
            unlink(where.text);
    }
    listing_free(&list);
}

bool corpus_prepare(const campaign_folder *folder, const campaign_plan *plan) {
    for (const fuzz_target *const *each = fuzz_targets; *each; each++)
        remove_empty_files(corpus_path(folder, *each).text);
    seeding s = {folder, plan, false};
    for (const char **seeds = plan->seeds; *seeds; seeds++)
        find_cases(*seeds, seed_from_file, &s);
    // No mutator knows the other formats, so their targets start from many more cases.
    unsigned of_other_formats = 0;
    for (size_t i = 0; fuzz_targets[i]; i++)
        of_other_formats |= (unsigned)(fuzz_targets[i]->format != FORMAT_CASE) << i;
    for (uint64_t i = 0; i < ENCODED_SEEDS; i++)
        seed_targets(&s, plan->targets & (i < GENERATED_SEEDS ? ~0U : of_other_formats),
                     splitmix64(plan->seed, i), "", 0);
    return !s.failed;
}

static size_t count_files(const char *where) {
    size_t count = 0;
    DIR *entries = opendir(where);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        count += entry->d_name[0] != '.';
    if (entries)
        closedir(entries);
    return count;
}

void corpus_take_from_afl(const char *queue, const char *corpus, long *next, bool is_running) {
    listing list = count_files(corpus) < MOST_FILES ? folder_list(queue) : (listing){0};
    for (; list.entries && *next < list.count - is_running; ++*next) {
        const char *name = list.entries[*next]->d_name;
        if (strstr(name, ",orig:") || strstr(name, ",sync:"))
            continue;
        case_error error;
        size_t length;
        char *text = case_file_load(path_of("%s/%s", queue, name).text, &length, &error);
        if (text && length > 0)
            corpus_add(corpus, text, length);
        free(text);
    }
    listing_free(&list);
}

size_t corpus_size(const campaign_folder *folder) {
    size_t count = 0;
    for (const fuzz_target *const *each = fuzz_targets; *each; each++)
        count += count_files(corpus_path(folder, *each).text);
    return count;
}
