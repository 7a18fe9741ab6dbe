/* oracle eval */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/result.h"
#include "cli/source.h"
#include "oracle/case/expect.h"
#include "oracle/case/pin.h"
#include "oracle/case/write.h"
#include "oracle/formats/decode.h"
#include "oracle/formats/npy.h"
#include "oracle/formats/onnx/data_set.h"
#include "oracle/support/files.h"
#include "oracle/support/printable.h"

#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPTION_PIN = 0x200,
    OPTION_SAVE,
};

typedef struct eval_state {
    run_options options;
    bindings given;
    bool pin;
    const char *path, *save;

    source s;
    worker runner;
    output_list outputs;
    int status;
} eval_state;

static const char help[] =
    "Run a case or an ONNX model on one backend (default: ref) and print its outputs. Pinned "
    "values are not judged; `oracle diff` does that.\v"
    "--pin lists an output of up to 64 cells and hashes a larger one. It rewrites an output's pins "
    "that no longer hold, and leaves the rest of the file as it is.\n\n"
    "Examples:\n"
    "  oracle eval relu.case --backend fast\n"
    "  oracle eval relu.case --pin\n"
    "  oracle eval model.onnx --input x=x.npy --save results";

static const struct argp_option option_list[] = {
    {"pin", OPTION_PIN, NULL, 0, "Write the outputs into the case as `expect` lines", 0},
    {"save", OPTION_SAVE, "DIR", 0, "Write each output to DIR/NAME.npy", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    eval_state *eval = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &eval->options;
        state->child_inputs[2] = &eval->given;
        return 0;
    case OPTION_SAVE:
        eval->save = argument;
        return 0;
    case OPTION_PIN:
        eval->pin = true;
        return 0;
    default:
        return parse_one_path(key, argument, state, &eval->path, "case");
    }
}

static void print_outputs(const eval_state *eval) {
    for (size_t i = 0; i < eval->outputs.count; i++) {
        const ls_tensor *output = eval->outputs.items[i];
        printf("%s %s ", eval->s.c->nodes[eval->s.c->outputs.items[i]].name,
               ls_shape_format_typed(&output->shape).text);
        write_words(stdout, words_of(output), (write_style){.type = output->shape.type});
        putchar('\n');
    }
}

static int pin_outputs(const eval_state *eval) {
    const source *s = &eval->s;
    pinned_text pinned =
        case_pin(s->written ? s->written : s->text, s->written ? s->written_length : s->length,
                 s->c, (const ls_tensor *const *)eval->outputs.items);
    required(pinned.text);
    bool saved =
        pinned.added + pinned.changed == 0 || file_replace(eval->path, pinned.text, pinned.length);
    int failure = errno;
    char *shown = printable(eval->path);
    if (saved)
        printf("%s: pins from %s: %zu added, %zu changed\n", shown, eval->options.chosen.info.name,
               pinned.added, pinned.changed);
    else
        error(0, failure, "cannot replace %s, which is unchanged", shown);
    free(shown);
    free(pinned.text);
    return saved ? STATUS_CLEAN : STATUS_TROUBLE;
}

static int save_outputs(const eval_state *eval, const char *folder) {
    for (size_t i = 0; i < eval->outputs.count; i++) {
        const ls_tensor *output = eval->outputs.items[i];
        path where =
            path_of("%s/%s.npy", folder, eval->s.c->nodes[eval->s.c->outputs.items[i]].name);
        if (!source_spares_data(&eval->s, where.text))
            return STATUS_TROUBLE;
        size_t length;
        char *bytes = npy_write(output, &length);
        bool saved = (folder_make(folder) && file_deliver(where.text, bytes, length)) ||
                     complain_false(errno, "cannot write %s", where.text);
        free(bytes);
        if (!saved)
            return STATUS_TROUBLE;
        print_line("%s %s", where.text, ls_shape_format_typed(&output->shape).text);
    }
    return STATUS_CLEAN;
}

static int evaluate(eval_state *eval, const char *save) {
    if (eval->pin && (binds_any_input(&eval->given) || (eval->s.is_rewritten && !eval->s.written) ||
                      format_of(eval->s.text, eval->s.length) != FORMAT_CASE)) {
        complain(0, "--pin needs a case with its own data; `oracle convert` can make one");
        return STATUS_TROUBLE;
    }
    case_result result = {.path = eval->s.path, .ruling.judge = &eval->runner};
    verdict *v = &result.ruling.verdict;
    work_order order = source_order(&eval->s, &eval->options, COMMAND_EVALUATE);
    worker_run(&eval->runner, &order, &eval->outputs, v);
    source_relocate(&eval->s, v);

    int status = v->outcome == OUTCOME_DECLINED ? STATUS_TROUBLE : verdict_status(v);
    if (status != STATUS_CLEAN)
        result_print(&result, stderr);
    else if (v->refusal != LS_OK)
        printf("error %s\n", ls_status_name(v->refusal));
    else if (!save && !eval->pin)
        print_outputs(eval);
    else if (save)
        status = save_outputs(eval, save);
    return status == STATUS_CLEAN && v->refusal == LS_OK && eval->pin ? pin_outputs(eval) : status;
}

static void evaluate_path(eval_state *eval, const char *where, const char *save) {
    int status =
        source_open_case(&eval->s, where, &eval->given) ? evaluate(eval, save) : STATUS_TROUBLE;
    eval->status = status > eval->status ? status : eval->status;
    output_list_free(&eval->outputs);
    source_close(&eval->s);
}

static void evaluate_data_set(void *context, const char *where, const char *trouble) {
    (void)trouble;
    eval_state *eval = context;
    char *name = printable(strrchr(where, '/') + 1);
    if (!eval->save)
        printf("# %s\n", name);
    evaluate_path(eval, where, eval->save ? path_of("%s/%s", eval->save, name).text : NULL);
    free(name);
}

int eval_main(int argc, char **argv) {
    static const struct argp parser = {option_list, parse, "CASE|MODEL.onnx|TEST_FOLDER", help,
                                       .children = source_option_children};
    eval_state eval = {.options = default_run_options("ref")};
    argp_parse(&parser, argc, argv, 0, NULL, &eval);
    eval.runner.sanitizer = eval.options.sanitizer;
    if (count_data_sets(eval.path, NULL) > 1)
        find_below(eval.path, is_data_set, evaluate_data_set, &eval, &(size_t){0});
    else
        evaluate_path(&eval, eval.path, eval.save);
    worker_stop(&eval.runner);
    bindings_free(&eval.given);
    return eval.status;
}
