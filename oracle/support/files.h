/* Paths, and writing files so that they are whole or absent. On failure errno says why. */
#pragma once

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct path {
    char text[PATH_MAX];
} path;

/* Formats a path. One that is too long becomes empty, and so names no file. */
path path_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A file in the libexec/lockstep that this program belongs to. */
path libexec_path(const char *name);

/* Puts the text at `where` all at once or not at all. With `durable` it is on the disk first. */
bool file_save(const char *where, const char *text, size_t length, bool durable);

/* Replaces an existing regular file atomically and durably. Follows symbolic links, and keeps the
 * file's permissions. */
bool file_replace(const char *where, const char *text, size_t length);

/* Writes a command's result: makes or replaces a regular file, and writes into anything else. */
bool file_deliver(const char *where, const char *text, size_t length);

/* Makes the folder and those above it, unless they exist. */
bool folder_make(const char *where);

/* Removes a file, or a folder and all in it. Follows no link. */
bool tree_remove(const char *where);

/* The entries of a folder that are not hidden, in order of name; none if it cannot be read. */
typedef struct listing {
    struct dirent **entries;
    int count;
} listing;

listing folder_list(const char *where);
void listing_free(listing *list);

/* Makes the folder `to`, and copies each regular file of `from` whose name it lacks. Returns how
 * many, or -1. */
int copy_new_files(const char *to, const char *from);

/* Returns a descriptor that holds the file's lock until it is closed, or -1: with EWOULDBLOCK if
 * somebody else still held the lock after `patience` seconds. */
int file_lock(const char *where, double patience);
