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

/* A built-in backend for another project's runtime. */
typedef struct runtime {
    const char *name;
    const char *package;   /* on conda-forge, unless there is a distributor */
    const char *prefix;    /* For a plugin, the CMake variable that says where its library is. */
    const char *kin[2][2]; /* Further backends for the same library, each with what it runs. */
    const char *distributor;
} runtime;

static const runtime runtimes[] = {
    {"numpy", "numpy"},
    {"torch", "pytorch-cpu"},
    {"torch-compile", "pytorch-cpu"},
    {"onnxruntime", "onnxruntime"},
    {"jax", "jax"},
    {"openvino", "libopenvino-intel-cpu-plugin and libopenvino-onnx-frontend"},
    {"mlx", "mlx"},
    {"ggml",
     "llama.cpp",
     "LOCKSTEP_GGML",
     {{"ggml-TYPE", "its matrix product, with weights of f16, bf16, q8_0 or q4_0"},
      {"ggml-rope", "its rotary embedding"}}},
    {"onednn",
     "onednn",
     "LOCKSTEP_ONEDNN",
     {{"onednn-blocked", "the same, on tensors whose channels lie in blocks"}}},
    {"xnnpack", "libxnnpack-dev and libpthreadpool-dev", "LOCKSTEP_XNNPACK",
     .distributor = "Debian 12"},
};

static void list_runtime(const runtime *r) {
    backend_info info;
    verdict v;
    bool is_built =
        !r->prefix || access(libexec_path(path_of("plugins/%s.so", r->name).text).text, F_OK) == 0;
    bool is_usable = is_built && describe_backend(r->name, 0, &info, &v);
    if (is_usable)
        print_line("%-27s version %s", r->name, info.version);
    else if (is_built)
        print_line("%-27s not usable: %s", r->name, v.message);
    else
        printf("%-27s not built: configure with -D%s=PREFIX\n", r->name, r->prefix);
    if (!is_usable)
        printf("%-27s %s has it as %s\n", "", r->distributor ? r->distributor : "conda-forge",
               r->package);
    for (size_t i = 0; i < sizeof r->kin / sizeof *r->kin && r->kin[i][0]; i++)
        printf("%-27s %s\n", r->kin[i][0], r->kin[i][1]);
    fflush(stdout);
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
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        list_runtime(&runtimes[i]);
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
