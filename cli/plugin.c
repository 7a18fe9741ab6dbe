/* oracle plugin */
#include "cli/commands.h"
#include "oracle/backends/plugin/load.h"
#include "oracle/case/find.h"
#include "oracle/support/child.h"
#include "oracle/support/printable.h"
#include "oracle/support/status.h"

#include <argp.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_KEEP_PLAIN = 0x200,
    MOST_OWN_ARGUMENTS = 32,
};

typedef struct plugin_state {
    char **sources, **flags;
    int source_count, flag_count;
    path out;
    bool keeps_plain;
} plugin_state;

typedef struct build {
    const char *name; /* NULL for the plain build. */
    const char *flags[6];
    bool has_coverage;
} build;

/* The programs that load a plugin have no runtime for UBSan's `vptr` and `function` checks. */
#define ADDRESS                                                                                    \
    "-fsanitize=address,undefined", "-fno-sanitize=vptr,function", "-fno-sanitize-recover=all"

static const build builds[] = {
    {NULL, {"-Wl,--no-undefined"}},
    {"address", {ADDRESS}},
    {"thread", {"-fsanitize=thread"}},
    {"libfuzzer",
     {ADDRESS, "-fsanitize-coverage=inline-8bit-counters,pc-table", "-DLS_SECTION=cntrs"},
     true},
    {"afl", {ADDRESS, "-fsanitize-coverage=trace-pc-guard", "-DLS_SECTION=guards"}, true},
};

enum {
    BUILDS = sizeof builds / sizeof *builds,
};

static const char help[] =
    "Compile a plugin from C or C++ sources: NAME.so with $CC or cc, and beside it, with clang, a "
    "build for each sanitizer and each engine. Name the first with --backend, and each command "
    "picks its own.\v"
    "FLAGS go to every compiler call, after -O2 -g. They may name libraries too.\n\n"
    "Example:\n"
    "  oracle plugin build plugin.c kernels.c -o mine.so -- -mavx2 -Iinclude";

static const struct argp_option option_list[] = {
    {"out", 'o', "NAME.so", 0, "The plain build (default: named after the first source)", 0},
    {"keep-plain", OPTION_KEEP_PLAIN, NULL, 0, "Make only the other builds, beside one that exists",
     0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    plugin_state *plugin = state->input;
    if (key == 'o') {
        plugin->out = path_of("%s%s", argument, has_extension(argument, ".so") ? "" : ".so");
    } else if (key == OPTION_KEEP_PLAIN) {
        plugin->keeps_plain = true;
    } else if (key == ARGP_KEY_ARGS) {
        plugin->sources = state->argv + state->next + 1;
        plugin->source_count = state->argc - state->next - 1;
    } else if (key != ARGP_KEY_END) {
        return ARGP_ERR_UNKNOWN;
    } else if (plugin->source_count < 1 || strcmp(plugin->sources[-1], "build") != 0) {
        argp_error(state, "say `build`, and name the sources");
    } else if (!plugin->out.text[0]) {
        path first = path_of("%s", plugin->sources[0]);
        const char *name = basename(first.text);
        plugin->out = path_of("%.*s.so", (int)strcspn(name, "."), name);
    }
    return 0;
}

static path file_of(const plugin_state *plugin, const build *each) {
    return each->name ? plugin_build_path(plugin->out.text, each->name) : plugin->out;
}

/* Returns the compiler's process, or 0 with errno set. */
static pid_t start_build(const plugin_state *plugin, const build *each) {
    const char **arguments = required(
        calloc((size_t)plugin->source_count + (size_t)plugin->flag_count + MOST_OWN_ARGUMENTS,
               sizeof *arguments));
    const char **next = arguments;
    const char *chosen = getenv("CC");
    path headers = libexec_path("include");
    path counters = libexec_path("plugins/counters.c");
    path out = path_of("%s.new", file_of(plugin, each).text);
    *next++ = each->name ? "clang" : "cc";
    if (!each->name && chosen && chosen[0])
        arguments[0] = chosen;
    const char *const first[] = {"-shared", "-fPIC",      "-O2", "-g",    "-fno-omit-frame-pointer",
                                 "-I",      headers.text, "-o",  out.text};
    next = mempcpy(next, first, sizeof first);
    for (const char *const *flag = each->flags; *flag; flag++)
        *next++ = *flag;
    bool has_cxx = false;
    for (int i = 0; i < plugin->source_count; i++) {
        const char *source = plugin->sources[i];
        has_cxx |= has_extension(source, ".cc") || has_extension(source, ".cpp") ||
                   has_extension(source, ".cxx");
    }
    // The sources follow the counters, since clang warns of an -x that no file follows.
    if (each->has_coverage) {
        const char *const more[] = {"-x", has_cxx ? "c++" : "c", counters.text, "-x", "none"};
        next = mempcpy(next, more, sizeof more);
    }
    next = mempcpy(next, plugin->sources, (size_t)plugin->source_count * sizeof *next);
    next = mempcpy(next, plugin->flags, (size_t)plugin->flag_count * sizeof *next);
    *next++ = "-lm";
    *next = has_cxx ? "-lstdc++" : NULL;
    pid_t child = 0;
    int failure = child_start(&child, &(child_program){arguments});
    if (failure && !each->name)
        complain(failure, "cannot run %s", arguments[0]);
    free(arguments);
    errno = failure;
    return failure ? 0 : child;
}

/*
 * A failed sanitizer or engine build removes the older file, which would otherwise be used in its
 * place.
 */
static bool finish_build(const plugin_state *plugin, const build *each, pid_t child) {
    path file = file_of(plugin, each);
    path fresh = path_of("%s.new", file.text);
    bool is_made = child && child_wait(child) == 0 &&
                   (!each->name || plugin_stamp_build(plugin->out.text, fresh.text)) &&
                   rename(fresh.text, file.text) == 0;
    unlink(fresh.text);
    if (!is_made && each->name)
        unlink(file.text);
    if (is_made)
        print_line("%s", file.text);
    else if (child)
        complain(0, "%s could not be built", file.text);
    return is_made;
}

static int build_all(const plugin_state *plugin) {
    if (plugin->keeps_plain && access(plugin->out.text, R_OK) != 0) {
        complain(errno, "%s", plugin->out.text);
        return STATUS_TROUBLE;
    }
    if (!plugin->keeps_plain && !finish_build(plugin, builds, start_build(plugin, builds)))
        return STATUS_TROUBLE;
    pid_t children[BUILDS] = {0};
    for (int i = 1; i < BUILDS; i++)
        children[i] = start_build(plugin, &builds[i]);
    if (!children[1])
        complain(errno,
                 "there are no builds with sanitizers or coverage, since clang cannot be run");
    int status = STATUS_CLEAN;
    for (int i = 1; i < BUILDS; i++)
        if (!finish_build(plugin, &builds[i], children[i]) && children[i])
            status = STATUS_TROUBLE;
    return status;
}

int plugin_main(int argc, char **argv) {
    static const struct argp parser = {option_list, parse, "build SOURCE... [-- FLAG...]",
                                       .doc = help};
    int own = 0;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    plugin_state plugin = {.flags = argv + own + (own < argc),
                           .flag_count = argc - own - (own < argc)};
    argp_parse(&parser, own, argv, 0, NULL, &plugin);
    return build_all(&plugin);
}
