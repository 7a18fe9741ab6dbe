#include "oracle/backends/plugin/load.h"

#include "oracle/backends/plugin/plugin.h"
#include "oracle/backends/plugin/switches.h"
#include "oracle/case/find.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

static void *library;

bool names_a_plugin(const char *name) {
    return has_extension(name, ".so") || strstr(name, ".so.");
}

path plugin_build_path(const char *plain, const char *build) {
    size_t stem = strlen(plain) - (has_extension(plain, ".so") ? strlen(".so") : 0);
    return path_of("%.*s.%s.so", (int)stem, plain, build);
}

static bool digest_file(const char *where, uint64_t *digest) {
    int file = open(where, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    *digest = XXH3_64bits(bytes, size);
    munmap(bytes, size);
    return true;
}

bool plugin_stamp_build(const char *plain, const char *build_file) {
    uint64_t digest;
    int file = digest_file(plain, &digest) ? open(build_file, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool is_written = write(file, &digest, sizeof digest) == sizeof digest;
    return close(file) == 0 && is_written;
}

bool plugin_has_build(const char *plain, const char *build) {
    int file = open(plugin_build_path(plain, build).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    uint64_t stamp;
    uint64_t digest;
    bool is_read = lseek(file, -(off_t)sizeof stamp, SEEK_END) >= 0 &&
                   read(file, &stamp, sizeof stamp) == sizeof stamp;
    close(file);
    return is_read && digest_file(plain, &digest) && digest == stamp;
}

void *plugin_symbol(const char *name) {
    return library ? dlsym(library, name) : NULL;
}

/* A plugin may export both entry points, so that an older Lockstep can load it too. */
static backend *ask_for_declaration(case_error *error) {
    const ls_plugin_v2 *(*v2)(void);
    const ls_plugin *(*v1)(void);
    *(void **)&v2 = plugin_symbol("lockstep_plugin_v2");
    *(void **)&v1 = v2 ? NULL : plugin_symbol("lockstep_plugin_v1");
    const ls_plugin_v2 *typed = v2 ? v2() : NULL;
    const ls_plugin *untyped = v1 ? v1() : NULL;
    if (typed || untyped)
        return typed ? plugin_backend_for_v2(typed, error) : plugin_backend_for(untyped, error);
    if (v2 || v1)
        case_error_set(error, CASE_SYNTAX, "its lockstep_plugin_v%d returns NULL", v2 ? 2 : 1);
    else
        case_error_set(error, CASE_SYNTAX,
                       "it exports neither lockstep_plugin_v2 nor lockstep_plugin_v1, which "
                       "<lockstep/plugin.h> declares");
    return NULL;
}

backend *plugin_load(const char *plain, const char *build, case_error *error) {
    path file =
        plugin_has_build(plain, build) ? plugin_build_path(plain, build) : path_of("%s", plain);
    library = dlopen(file.text, RTLD_NOW | RTLD_LOCAL);
    fesetenv(FE_DFL_ENV); // linking with -ffast-math makes a library set flush-to-zero as it loads
    if (!library) {
        const char *why = dlerror();
        bool is_instrumented =
            strstr(why, "san_") || strstr(why, "__sanitizer") || strstr(why, "__afl");
        case_error_set(error, CASE_UNREADABLE, "%s%s", why,
                       is_instrumented
                           ? "; name the plain build, and each command picks its own beside it"
                           : "");
        return NULL;
    }
    backend *made = ask_for_declaration(error);
    if (made && plugin_add_switches(made, error))
        return made;
    case_error_blame(error, file.text);
    return NULL;
}
