#include "oracle/backends/plugin/load.h"

#include "oracle/backends/plugin/plugin.h"
#include "oracle/case/find.h"

#include <dlfcn.h>
#include <fenv.h>
#include <string.h>
#include <sys/stat.h>

enum {
    COPYING_SECONDS = 2, /* by which the builds' times may be out of order after a copy */
};

static void *library;

bool names_a_plugin(const char *name) {
    return has_extension(name, ".so") || strstr(name, ".so.");
}

path plugin_build_path(const char *plain, const char *build) {
    size_t stem = strlen(plain) - (has_extension(plain, ".so") ? strlen(".so") : 0);
    return path_of("%.*s.%s.so", (int)stem, plain, build);
}

bool plugin_has_build(const char *plain, const char *build) {
    struct stat first;
    struct stat second;
    return stat(plain, &first) == 0 && stat(plugin_build_path(plain, build).text, &second) == 0 &&
           second.st_mtime + COPYING_SECONDS >= first.st_mtime;
}

void *plugin_symbol(const char *name) {
    return library ? dlsym(library, name) : NULL;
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
    const ls_plugin *(*entry)(void);
    *(void **)&entry = plugin_symbol("lockstep_plugin_v1");
    const ls_plugin *plugin = entry ? entry() : NULL;
    backend *made = plugin ? plugin_backend_for(plugin, error) : NULL;
    if (!plugin)
        case_error_set(
            error, CASE_SYNTAX, "%s",
            entry ? "its lockstep_plugin_v1 returns NULL"
                  : "it does not export lockstep_plugin_v1, which <lockstep/plugin.h> declares");
    if (!made)
        case_error_blame(error, file.text);
    return made;
}
