#include "oracle/backends/registry.h"

#include "oracle/backends/faulty/faulty.h"
#include "oracle/backends/liberal/liberal.h"
#include "oracle/backends/liberal/optimiser.h"
#include "oracle/backends/plugin/load.h"
#include "oracle/backends/python/adapter.h"
#include "oracle/support/status.h"

#include <stdlib.h>

/* Returns what follows "FAMILY:" in `name`, "" for the family alone, or NULL for another name. */
static const char *options_of(const char *name, const char *family) {
    size_t length = strlen(family);
    if (strncasecmp(name, family, length) != 0 || (name[length] && name[length] != ':'))
        return NULL;
    return name + length + (name[length] == ':');
}

const backend *own_backend_named(const char *name) {
    if (options_of(name, "faulty"))
        return faulty_backend(options_of(name, "faulty"));
    if (options_of(name, "liberal"))
        return liberal_backend(options_of(name, "liberal"));
    if (options_of(name, "optimiser"))
        return optimiser_backend(options_of(name, "optimiser"));
    if (strcasecmp(name, ref_backend.name) == 0)
        return &ref_backend;
    return strcasecmp(name, fast_backend.name) == 0 ? &fast_backend : NULL;
}

typedef struct loaded {
    const char *name;
    const backend *b;
    const struct loaded *next;
} loaded;

static backend *load(const char *name, const char *build, case_error *error) {
    if (adapter_file(name, &(const char *){NULL}).text[0])
        return adapter_load(name, error);
    if (names_a_plugin(name))
        return plugin_load(name, build, error);
    path shipped = libexec_path(path_of("plugins/%s.so", name).text);
    backend *made = plugin_load(shipped.text, build, error);
    if (made)
        made->contract_name = made->name;
    return made;
}

const backend *backend_named(const char *name, const char *build, case_error *error) {
    static const loaded *all;
    const backend *b = own_backend_named(name);
    for (const loaded *each = all; !b && each; each = each->next)
        b = strcmp(each->name, name) == 0 ? each->b : NULL;
    if (!b && (b = load(name, build, error))) {
        loaded *added = required(malloc(sizeof *added));
        *added = (loaded){required(strdup(name)), b, all};
        all = added;
    }
    return b;
}
