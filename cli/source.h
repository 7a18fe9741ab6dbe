/* What a command is given to run: a case, an ONNX model or a data set of an ONNX test folder. */
#pragma once

#include "cli/options.h"
#include "oracle/case/find.h"
#include "oracle/formats/bindings.h"

#include <argp.h>

/* --input and --dim, for a command's argp `children`. Its input is a zeroed `bindings`. */
extern const struct argp binding_options;

/* Returns false, with a message on stderr, if some --dim matched no symbolic extent. */
bool dims_were_used(const bindings *given);

void bindings_free(bindings *given);

typedef struct source {
    const char *path;
    char *text; /* The case as it is sent to a worker. */
    size_t length;
    /* The parsed case, or NULL. source_open sets it only if it rewrites the text. */
    test_case *c;
    bool is_rewritten; /* `text` differs from the file's contents. */
    bool has_files;    /* `text` names files. */
    char *written;     /* The contents of a case file whose text was rewritten, or NULL. */
    size_t written_length;
} source;

/*
 * Loads the source, or returns false and sets the verdict. The caller closes the source either way.
 */
bool source_open(source *s, const char *where, const bindings *given, verdict *v);

/*
 * As source_open, but also parses the case, and reports any trouble on stderr. A test folder must
 * have just one data set.
 */
bool source_open_case(source *s, const char *where, const bindings *given);

void source_close(source *s);

/* Whether `output` is none of the files that the source's data comes from. Says on stderr if it is.
 */
bool source_spares_data(const source *s, const char *output);

work_order source_order(const source *s, const run_options *options, command what);

/* Makes the location in a verdict refer to the original file, if the text was rewritten. */
void source_relocate(const source *s, verdict *v);

/* As find_cases, and also visits each data set of a test folder. Lone models are visited in a
 * folder that has neither, since one beside cases is apt to be an export of them. */
size_t find_sources(const char *where, case_visitor *visit, void *context);

/* For a data set: evaluates the order, and compares the outputs with those that are recorded. */
void judge_recorded_outputs(const source *s, worker *runner, work_order order, verdict *v);
