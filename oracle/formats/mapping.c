#include "oracle/formats/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "oracle/case/edit.h"
#include "oracle/case/packed.h"

/* Both paths must have had their links followed. */
static bool is_inside(const char *folder, const char *file) {
    size_t length = strlen(folder);
    return strncmp(file, folder, length) == 0 && (file[length] == '/' || length == 1);
}

/* A Hugging Face cache keeps the real files of a model and of its data in one folder. A model gains
 * nothing by that, since it could read the same folder if it were opened there. */
static bool is_beside_real_model(const char *model, path real_data) {
    path real_model;
    return realpath(model, real_model.text) &&
           strcmp(dirname(real_model.text), dirname(real_data.text)) == 0;
}

/* Links are followed first, so that none leads to other files. */
bool locate_data(const char *owner, const char *kind, const char *location, path *file,
                 case_error *error) {
    if (location[0] == '/')
        return case_fail(error, CASE_UNREADABLE,
                         "its external data %s is not inside the %s's folder by a relative path; "
                         "save the %s again with a relative location",
                         location, kind, kind);
    path folder;
    if (!realpath(dirname(path_of("%s", owner).text), folder.text) ||
        !realpath(path_of("%s/%s", folder.text, location).text, file->text))
        return case_fail(error, CASE_UNREADABLE, "cannot read its external data %s: %s", location,
                         strerror(errno));
    if (is_inside(folder.text, file->text) || is_beside_real_model(owner, *file))
        return true;
    return case_fail(error, CASE_UNREADABLE,
                     "its external data %s is %s, which is not inside the %s's folder; if the %s "
                     "is meant to read that file, %s",
                     location, file->text, kind, kind,
                     strstr(location, "../")
                         ? "move it there, and name it by that location"
                         : "copy the folder with `cp -rL`, which replaces links by their files");
}

const mapping *case_map(test_case *c, const char *where, case_error *error) {
    for (const mapping *file = c->mappings; file; file = file->next)
        if (strcmp(file->path, where) == 0)
            return file;
    int descriptor = open(where, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {0};
    const char *why = descriptor < 0 || fstat(descriptor, &status) != 0 ? strerror(errno) : NULL;
    if (!why && (!S_ISREG(status.st_mode) || status.st_size == 0))
        why = S_ISREG(status.st_mode) ? "it is empty" : "it is not a file";
    char *bytes = why ? MAP_FAILED
                      : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        case_error_set(error, CASE_UNREADABLE, "cannot read %s: %s", where,
                       why ? why : strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    if (bytes == MAP_FAILED)
        return NULL;
    mapping added = {case_keep(c, where, strlen(where) + 1, 1), bytes, (size_t)status.st_size,
                     c->mappings};
    return c->mappings = case_keep(c, &added, 1, sizeof added);
}

bool data_in_mapping(test_case *c, const mapping *file, int64_t offset, const ls_shape *shape,
                     case_data *data, case_error *error) {
    int64_t count = ls_shape_count(shape);
    if ((uint64_t)offset > file->size ||
        (uint64_t)count > (file->size - (size_t)offset) / packed_size(shape->type, 1))
        return case_fail(error, CASE_UNREADABLE,
                         "cannot read %s: it ends too soon for %" PRId64
                         " cells from byte %" PRId64,
                         file->path, count, offset);
    data_file found = {file->path, NULL, offset, file->bytes + offset, count};
    data->kind = DATA_FILE;
    data->file = case_keep(c, &found, 1, sizeof found);
    return true;
}
