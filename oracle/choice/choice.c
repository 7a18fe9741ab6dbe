#include "oracle/choice/choice.h"

#include "oracle/backends/plugin/load.h"
#include "oracle/backends/python/adapter.h"
#include "oracle/backends/python/host.h"
#include "oracle/backends/registry.h"
#include "oracle/case/file.h"
#include "oracle/case/template.h"
#include "oracle/case/write.h"
#include "oracle/support/printable.h"
#include "oracle/worker/panel.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOADING_SECONDS 400.0

static bool complain_at(const char *file, const case_error *error) {
    if (error->at.line > 0)
        return complain_false(0, "%s:%d:%d: %s", file, error->at.line, error->at.column,
                              error->message);
    return complain_false(0, "%s: %s", file, error->message);
}

static path lower_case(const char *name) {
    path lowered = path_of("%s", name);
    for (char *letter = lowered.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lowered;
}

/* A file that comes with Lockstep, or an empty path. */
static path shipped(const char *folder, const char *name, const char *extension) {
    path file = libexec_path(path_of("%s/%s%s", folder, lower_case(name).text, extension).text);
    return !strchr(name, '/') && access(file.text, R_OK) == 0 ? file : (path){""};
}

static path absolute(const char *file) {
    path here = {""};
    if (file[0] == '/' || !getcwd(here.text, sizeof here.text))
        return path_of("%s", file);
    return path_of("%s/%s", here.text, file + (strncmp(file, "./", 2) == 0 ? 2 : 0));
}

static void add_replay_option(choice *chosen, const char *option, const char *value) {
    char *word = shell_word(value);
    chosen->replay_options = path_of("%s %s %s", chosen->replay_options.text, option, word);
    free(word);
}

bool describe_backend(const char *full_name, double timeout, backend_info *info, verdict *v) {
    static worker loader;
    worker_run(&loader,
               &(work_order){COMMAND_DESCRIBE, full_name, .timeout = fmax(timeout, LOADING_SECONDS),
                             .text = ""},
               NULL, v);
    if (v->outcome == OUTCOME_OK)
        *info = loader.shared->info;
    worker_stop(&loader);
    return v->outcome == OUTCOME_OK;
}

static void note_builds(choice *chosen, const char *plain) {
    // ThreadSanitizer would misjudge the threads of code that it has not compiled.
    chosen->workers =
        plugin_has_build(plain, sanitizer_names[SANITIZER_THREAD]) ? PANEL_ALL : PANEL_USUAL;
    const char *address = sanitizer_names[SANITIZER_ADDRESS];
    if (access(plugin_build_path(plain, address).text, F_OK) == 0 &&
        !plugin_has_build(plain, address))
        complain(0,
                 "the instrumented builds beside %s were made for another version of it, and are "
                 "not used; `oracle plugin build` makes them anew",
                 plain);
}

static bool resolve_backend(choice *chosen, double timeout) {
    const char *name = chosen->backend;
    const backend *own = own_backend_named(name);
    chosen->workers = PANEL_ALL;
    if (own) {
        chosen->info = backend_info_of(own);
        chosen->full_name = path_of("%s", own->name);
        return true;
    }
    const char *options;
    path file = adapter_file(name, &options);
    bool is_adapter = file.text[0];
    bool is_users = is_adapter ? strstr(name, ".py") != NULL : names_a_plugin(name);
    if (!is_adapter)
        file = is_users ? absolute(name) : shipped("plugins", name, ".so");
    if (!file.text[0])
        return complain_false(0, "there is no backend `%s`; %s", name,
                              strpbrk(name, "./")
                                  ? "name a .py adapter, or a .so from `oracle plugin build`"
                                  : "`oracle backends` lists them");
    if (access(file.text, R_OK) != 0)
        return complain_false(errno, "%s", file.text);
    chosen->full_name =
        is_users ? absolute(name) : path_of("%s", is_adapter ? name : lower_case(name).text);
    if (strlen(chosen->full_name.text) >= BACKEND_NAME_BYTES)
        return complain_false(0, "the backend's path is over %d bytes", BACKEND_NAME_BYTES - 1);
    if (is_adapter)
        chosen->workers = 1U << SANITIZER_NONE;
    else
        note_builds(chosen, file.text);
    verdict v;
    return describe_backend(chosen->full_name.text, timeout, &chosen->info, &v) ||
           complain_false(0, "cannot load %s: %s", name, v.message);
}

static bool take_away(contract *terms, const char *list) {
    path names = path_of("%s", list);
    for (char *rest, *name = strtok_r(names.text, ", \t", &rest); name;
         name = strtok_r(NULL, ", \t", &rest)) {
        char all[160] = "";
        liberty which = 0;
        for (; which < LIBERTY_TOTAL && strcasecmp(name, liberty_names[which]) != 0; which++)
            append_name(all, sizeof all, liberty_names[which]);
        if (which == LIBERTY_TOTAL)
            return complain_false(0, "there is no liberty `%s`; choose from: %s", name, all);
        terms->ops[which] = NO_OPS;
        FOR_EACH_TYPE (type)
            terms->typed_ops[type][which] = NO_OPS;
    }
    return true;
}

static bool resolve_contract(choice *chosen) {
    const char *name = chosen->contract_name ? chosen->contract_name : chosen->info.contract_name;
    path file = shipped("contracts", name, ".contract");
    chosen->contract_title = file.text[0] ? lower_case(name) : absolute(name);
    if (!file.text[0] && access(name, F_OK) != 0)
        return complain_false(
            0, "the contract `%s` is no file, and none of those that `oracle backends` lists",
            name);
    file = file.text[0] ? file : path_of("%s", name);
    case_error error;
    size_t length;
    char *text = case_file_load(file.text, &length, &error);
    bool is_read = text && contract_read(&chosen->terms.liberties, text, length, &error);
    free(text);
    if (!is_read)
        return complain_at(file.text, &error);
    if (chosen->contract_name)
        add_replay_option(chosen, "--contract", chosen->contract_title.text);
    if (!chosen->without)
        return true;
    add_replay_option(chosen, "--without", chosen->without);
    chosen->contract_title = path_of("%s without %s", chosen->contract_title.text, chosen->without);
    return take_away(&chosen->terms.liberties, chosen->without);
}

/* Loads the template. Only its graph is kept, since data and pins may be long. */
static bool resolve_template(choice *chosen) {
    char *kept = chosen->terms.template_text;
    const char *file = chosen->template_path;
    if (!file) {
        memcpy(kept, chosen->info.supports.template_text, TEMPLATE_BYTES);
        return true;
    }
    case_error error;
    size_t length;
    char *text = case_file_load(file, &length, &error);
    test_case *c = text ? template_read(text, length, &error) : NULL;
    free(text);
    if (!c)
        return complain_at(file, &error);
    c->expectation_count = 0;
    for (size_t id = 0; id < c->node_count; id++)
        if (ls_op_is_bound(c->nodes[id].op))
            c->nodes[id].data = (case_data){DATA_IOTA};
    text = required(case_write(c, (write_style){0}, &length));
    bool fits = length < TEMPLATE_BYTES && c->node_count <= TEMPLATE_MOST_NODES;
    if (fits)
        memcpy(kept, text, length);
    free(text);
    case_free(c);
    add_replay_option(chosen, "--template", absolute(file).text);
    return fits ||
           complain_false(
               0, "%s: a template has at most %d nodes, and %d bytes without its inputs' data",
               file, TEMPLATE_MOST_NODES, TEMPLATE_BYTES - 1);
}

/* An op that is left without a type for some parent, or for its result, is dropped. */
static void keep_common_types(support *both, const support *other) {
    FOR_OPS_IN (op, both->ops) {
        op_support *of = &both->of[op];
        bool has_types = true;
        for (size_t i = 0; i < LS_MOST_EXPANDED_PARENTS; i++) {
            ls_type_set common =
                parent_types_of(of, op, i) & parent_types_of(&other->of[op], op, i);
            has_types &= common || i >= (size_t)ls_ops[op].arity;
            of->parent_types[i] = common ? common : of->parent_types[i];
        }
        of->result_types = result_types_of(of, op) & result_types_of(&other->of[op], op);
        if (!has_types || !of->result_types)
            both->ops = ops_without(both->ops, only_op(op));
    }
}

/* Resolves --against, and limits the generator to the ops and types that both backends take. */
static bool resolve_rival(choice *chosen, double timeout) {
    static choice rival;
    rival = (choice){chosen->rival, chosen->contract_name, .without = chosen->without};
    if (!resolve_backend(&rival, timeout) || !resolve_contract(&rival))
        return false;
    if (own_backend_named(chosen->rival) == own_backend_named(chosen->backend) &&
        own_backend_named(chosen->rival))
        return complain_false(0, "--against needs another backend than `%.*s`",
                              (int)strcspn(chosen->rival, ":"), chosen->rival);
    memcpy(chosen->terms.rival, rival.full_name.text, sizeof chosen->terms.rival);
    memcpy(chosen->terms.rival_name, rival.info.name, sizeof chosen->terms.rival_name);
    chosen->terms.rival_liberties = rival.terms.liberties;
    chosen->workers &= rival.workers;
    support *both = &chosen->info.supports;
    if (rival.info.is_foreign && !chosen->info.is_foreign)
        *both = rival.info.supports;
    if (rival.info.is_foreign) {
        both->ops = ops_in_both(both->ops, rival.info.supports.ops);
        keep_common_types(both, &rival.info.supports);
        both->is_remote |= rival.info.supports.is_remote;
        both->is_slow |= rival.info.supports.is_slow;
        chosen->info.is_foreign = true;
    }
    add_replay_option(chosen, "--against", rival.full_name.text);
    return true;
}

void choose_python(const char *program) {
    setenv(PYTHON_VARIABLE, strchr(program, '/') ? absolute(program).text : program, 1);
}

bool choice_resolve(choice *chosen, double timeout) {
    if (chosen->python) {
        choose_python(chosen->python);
        add_replay_option(chosen, "--python", getenv(PYTHON_VARIABLE));
    }
    if (chosen->values)
        add_replay_option(chosen, "--values", chosen->values);
    return resolve_backend(chosen, timeout) && resolve_contract(chosen) &&
           resolve_template(chosen) && (!chosen->rival || resolve_rival(chosen, timeout));
}
