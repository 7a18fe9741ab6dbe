#include "oracle/case/file.h"

#include "oracle/support/text_buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_BYTES ((size_t)CASE_MAX_MIB << 20)

/* Returns 0 or an errno. A pipe has no size to look at first, so the limit is also kept here. */
static int copy_within_limit(FILE *in, FILE *out) {
    struct stat status;
    if (fstat(fileno(in), &status) == 0 && status.st_size > (off_t)MAX_BYTES)
        return EFBIG;
    char block[1 << 16];
    size_t total = 0;
    for (size_t count; (count = fread(block, 1, sizeof block, in)) > 0;) {
        total += count;
        if (total > MAX_BYTES)
            return EFBIG;
        fwrite(block, 1, count, out);
    }
    return ferror(in) ? errno : 0;
}

char *case_file_load(const char *path, size_t *length, case_error *error) {
    char *text = NULL;
    FILE *in = fopen(path, "rbe");
    int failure = in ? 0 : errno;
    text_buffer buffer;
    if (in && text_open(&buffer)) {
        failure = copy_within_limit(in, buffer.out);
        text = text_close(&buffer, length);
    }
    if (in)
        fclose(in);
    if (text && !failure)
        return text;

    free(text);
    if (failure == EFBIG)
        case_error_set(error, CASE_LIMIT, "a file is at most %d MiB", CASE_MAX_MIB);
    else if (failure)
        case_error_set(error, CASE_UNREADABLE, "cannot read it: %s", strerror(failure));
    else
        case_error_set(error, CASE_LIMIT, "out of memory");
    return NULL;
}
