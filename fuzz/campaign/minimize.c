#include "fuzz/campaign/minimize.h"

#include "fuzz/campaign/spawn.h"
#include "oracle/case/file.h"
#include "oracle/case/find.h"
#include "oracle/case/read.h"
#include "oracle/check/record.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct merger {
    path scratch;
    json_t *kept; /* a set of digests */
    const char *out;
    size_t seen, taken;
    bool failed;
} merger;

typedef struct loaded {
    char *text;
    size_t length;
    char digest[17];
} loaded;

static loaded load(merger *m, const char *where) {
    case_error error;
    loaded file = {0};
    file.text = case_file_load(where, &file.length, &error);
    if (!file.text)
        m->failed = !complain_false(0, "%s: %s", where, error.message);
    snprintf(file.digest, sizeof file.digest, "%016" PRIx64, XXH3_64bits(file.text, file.length));
    return file;
}

static bool merge(merger *m, const campaign_folder *folder, const fuzz_target *target,
                  const char *inputs) {
    path chosen = path_of("%s/chosen-%s", m->scratch.text, target->name);
    path log = path_of("%s/log", m->scratch.text);
    if (!target_is_built(ENGINE_LIBFUZZER, target))
        return false;
    pid_t child = folder_make(chosen.text) ? fork_child(folder, SIGKILL) : -1;
    if (child == 0)
        become_engine(log.text,
                      (const char *[]){target_program(ENGINE_LIBFUZZER, target).text,
                                       "-set_cover_merge=1", "-timeout=60",
                                       path_of("-artifact_prefix=%s/", m->scratch.text).text,
                                       path_of("-merge_control_file=%s.plan", chosen.text).text,
                                       chosen.text, inputs, NULL});
    int status = -1;
    bool merged = child > 0 && waitpid(child, &status, 0) > 0 && status == 0;
    json_object_clear(m->kept);
    listing list = folder_list(chosen.text);
    for (int i = 0; i < list.count; i++) {
        loaded file = load(m, path_of("%s/%s", chosen.text, list.entries[i]->d_name).text);
        json_object_set_new(m->kept, file.digest, json_true());
        free(file.text);
    }
    listing_free(&list);
    return (merged && !m->failed && json_object_size(m->kept) > 0) ||
           complain_false(0, "libFuzzer's merge kept nothing, or failed; nothing is changed");
}

static bool minimize_target(merger *m, const campaign_folder *folder, const fuzz_target *target) {
    path corpus = corpus_path(folder, target);
    listing list = folder_list(corpus.text);
    bool merged = list.count == 0 || merge(m, folder, target, corpus.text);
    for (int i = 0; merged && i < list.count; i++) {
        path where = path_of("%s/%s", corpus.text, list.entries[i]->d_name);
        loaded file = load(m, where.text);
        m->seen++;
        m->taken +=
            !file.text || json_object_del(m->kept, file.digest) == 0 || unlink(where.text) != 0;
        free(file.text);
    }
    listing_free(&list);
    return merged;
}

static int finish(merger *m, bool done) {
    tree_remove(m->scratch.text);
    json_decref(m->kept);
    if (!done || m->failed)
        return STATUS_TROUBLE;
    printf("kept %zu of %zu cases\n", m->taken, m->seen);
    return STATUS_CLEAN;
}

int minimize_campaign(const char *dir) {
    if (access(path_of("%s/campaign.json", dir).text, F_OK) != 0) {
        complain(0, "%s is no campaign's folder; for other cases, give --out a folder to fill",
                 dir);
        return STATUS_TROUBLE;
    }
    campaign_folder folder;
    if (!folder_open(&folder, dir) || !folder_clear_work(&folder))
        return STATUS_TROUBLE;
    merger m = {folder.work, required(json_object())};
    bool done = true;
    for (const fuzz_target *const *each = fuzz_targets; done && *each; each++)
        done = minimize_target(&m, &folder, *each);
    int status = finish(&m, done);
    folder_close(&folder);
    return status;
}

static void gather(void *context, const char *where, const char *trouble) {
    merger *m = context;
    if (trouble) {
        m->failed = !complain_false(0, "%s: %s", where, trouble);
        return;
    }
    loaded file = load(m, where);
    path copy = path_of("%s/all/%s", m->scratch.text, file.digest);
    if (file.text && !file_save(copy.text, file.text, file.length, false))
        m->failed = !complain_false(errno, "cannot write %s", copy.text);
    case_error error;
    test_case *c = file.text ? case_read(file.text, file.length, &error) : NULL;
    if (file.text && !c)
        m->failed = !complain_false(0, "%s:%d:%d: %s", where, error.at.line, error.at.column,
                                    error.message);
    case_free(c);
    m->seen++;
    free(file.text);
}

static void deliver(void *context, const char *where, const char *trouble) {
    merger *m = context;
    loaded file = trouble ? (loaded){0} : load(m, where);
    if (file.text && json_object_del(m->kept, file.digest) == 0) {
        const char *name = strrchr(where, '/') ? strrchr(where, '/') + 1 : where;
        path copy = path_of("%s/%s", m->out, name);
        if (access(copy.text, F_OK) == 0)
            copy = path_of("%s/%s-%s", m->out, file.digest, name);
        if (!file_save(copy.text, file.text, file.length, false))
            m->failed = !complain_false(errno, "cannot write %s", copy.text);
        m->taken++;
    }
    free(file.text);
}

int minimize_cases(char *const *paths, const char *out) {
    listing present = folder_list(out);
    bool is_empty = present.count == 0;
    listing_free(&present);
    path real;
    if (!is_empty || !folder_make(out) || !realpath(out, real.text)) {
        complain(is_empty ? errno : 0, "--out takes a new or an empty folder, not %s", out);
        return STATUS_TROUBLE;
    }
    merger m = {path_of("%s/.lockstep-merge", real.text), required(json_object()), out};
    path all = path_of("%s/all", m.scratch.text);
    m.failed = !tree_remove(m.scratch.text) || !folder_make(all.text);
    for (char *const *each = paths; *each; each++)
        find_cases(*each, gather, &m);
    bool done = !m.failed && merge(&m, NULL, &graph_target, all.text);
    for (char *const *each = paths; done && *each; each++)
        find_cases(*each, deliver, &m);
    return finish(&m, done);
}
