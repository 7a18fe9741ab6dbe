/* oracle backends */
#include "cli/commands.h"
#include "oracle/backends/faulty/faulty.h"
#include "oracle/backends/liberal/liberal.h"
#include "oracle/backends/liberal/optimiser.h"
#include "oracle/choice/choice.h"
#include "oracle/support/printable.h"

#include <argp.h>
#include <unistd.h>

static const char help[] =
    "List what --backend and --contract can name, beside your own files. A faulty backend is wrong "
    "on "
    "purpose, to show what the fuzzers find; `+` switches on several faults at once.\v"
    "Example:\n"
    "  oracle backends\n"
    "  oracle fuzz --backend faulty:tail-13+fma --time 10s --out demo";

enum {
    OPTION_PYTHON = 0x200,
};

static const struct argp_option option_list[] = {
    {"python", OPTION_PYTHON, "PROGRAM", 0, PYTHON_HELP, 0},
    {0},
};

static void list_ggml(void) {
    backend_info info;
    verdict v;
    if (access(libexec_path("plugins/ggml.so").text, F_OK) != 0)
        printf("%-27s not built: configure with -DLOCKSTEP_GGML=PREFIX; conda-forge's llama.cpp "
               "has it\n",
               "ggml");
    else if (describe_backend("ggml", 0, &info, &v))
        print_line("%-27s ggml %s on the CPU", "ggml", info.version);
    else
        print_line("%-27s not usable: %s", "ggml", v.message);
    printf("%-27s its matrix product, with weights of f16, bf16, q8_0 or q4_0\n", "ggml-TYPE");
    printf("%-27s its rotary embedding\n", "ggml-rope");
}

static void list_adapters(void) {
    static const char *const adapters[][2] = {
        {"numpy", "numpy"},
        {"torch", "pytorch-cpu"},
        {"torch-compile", "pytorch-cpu"},
        {"onnxruntime", "onnxruntime"},
        {"jax", "jax"},
    };
    for (size_t i = 0; i < sizeof adapters / sizeof *adapters; i++) {
        const char *name = adapters[i][0];
        backend_info info;
        verdict v;
        if (describe_backend(name, 0, &info, &v))
            print_line("%-27s version %s", name, info.version);
        else
            print_line("%-27s not usable: %s\n%-27s conda-forge has it as %s", name, v.message, "",
                       adapters[i][1]);
        fflush(stdout);
    }
}

static error_t parse(int key, char *argument, struct argp_state *state) {
    (void)state;
    if (key != OPTION_PYTHON)
        return ARGP_ERR_UNKNOWN;
    choose_python(argument);
    return 0;
}

static void list_contracts(void) {
    listing list = folder_list(libexec_path("contracts").text);
    fputs("\ncontracts:", stdout);
    for (int i = 0; i < list.count; i++)
        printf(" %.*s", (int)strcspn(list.entries[i]->d_name, "."), list.entries[i]->d_name);
    putchar('\n');
    listing_free(&list);
}

int backends_main(int argc, char **argv) {
    argp_parse(&(struct argp){option_list, parse, .doc = help}, argc, argv, 0, NULL, NULL);
    printf("%-27s the reference: a cell at a time\n", ref_backend.name);
    printf("%-27s the library's runtime, on", fast_backend.name);
    for (int i = 0; fast_backend.variant_name(i); i++)
        printf("%s %s", i > 0 ? "," : "", fast_backend.variant_name(i));
    putchar('\n');
    list_adapters();
    list_ggml();
    printf("%-27s takes every liberty of the contract `loose` at random\n", "liberal");
    for (const excess_info *excess = excesses; excess->name; excess++)
        printf("liberal:%-19s and %s\n", excess->name, excess->about);
    printf("%-27s rewrites chains of ops at random, as `real-algebra` allows\n", "optimiser");
    for (const excess_info *excess = overreaches; excess->name; excess++)
        printf("optimiser:%-17s and %s\n", excess->name, excess->about);
    const planted_fault *each;
    for (size_t i = 0; (each = planted_fault_at(i)); i++)
        printf("faulty:%-20s %s\n", each->name, each->about);
    list_contracts();
    return STATUS_CLEAN;
}
