#include "oracle/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

path path_of(const char *format, ...) {
    path result;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(result.text, sizeof result.text, format, arguments) >= (int)sizeof result.text)
        result.text[0] = '\0';
    va_end(arguments);
    return result;
}

path libexec_path(const char *name) {
    path self = {""};
    if (!realpath("/proc/self/exe", self.text))
        return (path){""};
    // A worker lies in that folder, a fuzz target one below it, and the command in bin.
    const char *folder = dirname(self.text);
    path above = path_of("%s", dirname(path_of("%s", folder).text));
    if (fnmatch("*/libexec/lockstep", folder, 0) == 0)
        return path_of("%s/%s", folder, name);
    return path_of(fnmatch("*/libexec/lockstep", above.text, 0) == 0 ? "%s/%s"
                                                                     : "%s/libexec/lockstep/%s",
                   above.text, name);
}

static bool fill_and_close(int descriptor, const char *text, size_t length, bool durable) {
    FILE *out = fdopen(descriptor, "wb");
    if (!out) {
        close(descriptor);
        return false;
    }
    bool written = fwrite(text, 1, length, out) == length && fflush(out) == 0 &&
                   (!durable || fsync(descriptor) == 0);
    return fclose(out) == 0 && written;
}

static bool save_with_mode(const char *where, mode_t mode, const char *text, size_t length,
                           bool durable) {
    path temporary = path_of("%s/.lockstep-XXXXXX", dirname(path_of("%s", where).text));
    int descriptor = mkostemp(temporary.text, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    if (fill_and_close(descriptor, text, length, durable) && chmod(temporary.text, mode) == 0 &&
        rename(temporary.text, where) == 0)
        return true;
    int failure = errno;
    unlink(temporary.text);
    errno = failure;
    return false;
}

bool file_save(const char *where, const char *text, size_t length, bool durable) {
    mode_t mask = umask(0);
    umask(mask);
    return save_with_mode(where, DEFFILEMODE & ~mask, text, length, durable);
}

bool file_replace(const char *where, const char *text, size_t length) {
    path real;
    struct stat status;
    if (!realpath(where, real.text) || stat(real.text, &status) != 0 ||
        access(real.text, W_OK) != 0)
        return false;
    errno = ENOTSUP;
    return S_ISREG(status.st_mode) &&
           save_with_mode(real.text, status.st_mode & ALLPERMS, text, length, true);
}

bool file_deliver(const char *where, const char *text, size_t length) {
    struct stat status;
    if (stat(where, &status) != 0)
        return file_save(where, text, length, true);
    if (S_ISREG(status.st_mode))
        return file_replace(where, text, length);
    int descriptor = open(where, O_WRONLY | O_CLOEXEC);
    return descriptor >= 0 && fill_and_close(descriptor, text, length, false);
}

bool folder_make(const char *where) {
    path part = path_of("%s/", where);
    errno = ENOENT;
    for (char *slash = part.text; where[0] && slash[0] && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(part.text, ACCESSPERMS) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return where[0] && access(part.text, X_OK) == 0;
}

static int remove_entry(const char *where, const struct stat *status, int kind, struct FTW *at) {
    (void)status, (void)kind, (void)at;
    return remove(where);
}

bool tree_remove(const char *where) {
    return nftw(where, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

static int is_shown(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

listing folder_list(const char *where) {
    listing list = {0};
    list.count = scandir(where, &list.entries, is_shown, alphasort);
    return list.count < 0 ? (listing){0} : list;
}

void listing_free(listing *list) {
    for (int i = 0; i < list->count; i++)
        free(list->entries[i]);
    free(list->entries);
    *list = (listing){0};
}

/* A file that has gone meanwhile counts as copied. */
static bool copy_file(const char *to, const char *from, size_t length) {
    FILE *in = fopen(from, "rbe");
    if (!in)
        return errno == ENOENT;
    char *bytes = malloc(length + 1);
    bool is_copied =
        bytes && fread(bytes, 1, length, in) == length && file_save(to, bytes, length, false);
    free(bytes);
    fclose(in);
    return is_copied;
}

int copy_new_files(const char *to, const char *from) {
    listing list = folder_list(from);
    int count = folder_make(to) ? 0 : -1;
    for (int i = 0; count >= 0 && i < list.count; i++) {
        path source = path_of("%s/%s", from, list.entries[i]->d_name);
        path copy = path_of("%s/%s", to, list.entries[i]->d_name);
        struct stat status;
        if (access(copy.text, F_OK) != 0 && stat(source.text, &status) == 0 &&
            S_ISREG(status.st_mode))
            count = copy_file(copy.text, source.text, (size_t)status.st_size) ? count + 1 : -1;
    }
    listing_free(&list);
    return count;
}

int file_lock(const char *where, double patience) {
    const double pause = 0.01;
    int descriptor = open(where, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    while (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        int failure = errno;
        if (failure != EWOULDBLOCK || (patience -= pause) < 0) {
            close(descriptor);
            errno = failure;
            return -1;
        }
        usleep((useconds_t)(pause * 1e6));
    }
    return descriptor;
}
