#include "oracle/case/find.h"

#include "oracle/case/token.h"
#include "oracle/support/status.h"

#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool is_case_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (has_extension(path, ".case"))
        return true;
    FILE *in = fopen(path, "rbe");
    if (!in)
        return true; // it may be a case, and running it will say why it cannot be read
    char start[1 << 14];
    size_t length = fread(start, 1, sizeof start, in);
    fclose(in);
    return text_looks_like_case(start, length);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A campaign's own hidden folders hold no cases to replay, and neither does Git's. */
static bool may_hide_cases(const FTSENT *entry) {
    static const char *const usual[] = {".git",    ".lockstep", ".unfinished",
                                        ".reader", ".onnx",     ".npy"};
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        if (strcmp(entry->fts_name, usual[i]) == 0)
            return false;
    return entry->fts_info == FTS_D || has_extension(entry->fts_name, ".case");
}

/* What is wrong with an entry, or NULL. A broken link may have stood for a folder of cases. */
static const char *trouble_with(const FTSENT *entry) {
    int kind = entry->fts_info;
    if (kind == FTS_SLNONE)
        return "it is a link to nothing";
    return kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS ? strerror(entry->fts_errno) : NULL;
}

size_t find_below(const char *folder, bool (*wants)(const char *path), case_visitor *visit,
                  void *context, size_t *ignored) {
    size_t visited = 0;
    FTS *tree = required(fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, by_name));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        int kind = entry->fts_info;
        const char *trouble = trouble_with(entry);
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            if (may_hide_cases(entry))
                complain(0, "%s is hidden, and so left out; name it to have it run",
                         entry->fts_path);
            fts_set(tree, entry, FTS_SKIP);
        } else if (trouble || ((kind == FTS_F || kind == FTS_D) && wants(entry->fts_path))) {
            visit(context, entry->fts_path, trouble);
            visited++;
            if (kind == FTS_D) {
                fts_set(tree, entry, FTS_SKIP);
                fts_read(tree); // the folder again, on the way out
            }
        } else {
            *ignored += kind == FTS_F || kind == FTS_DEFAULT;
        }
    }
    fts_close(tree);
    return visited;
}

size_t find_cases(const char *path, case_visitor *visit, void *context) {
    size_t ignored = 0;
    if (!is_folder(path))
        visit(context, path, NULL);
    else if (find_below(path, is_case_file, visit, context, &ignored) == 0)
        visit(context, path, "no case found in this folder");
    return ignored;
}
