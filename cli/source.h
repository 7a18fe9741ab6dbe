/* What a command is given to run: a case, an ONNX model or a data set of an ONNX test folder. */
#pragma once

#include "cli/options.h"
#include "oracle/case/find.h"
#include "oracle/formats/onnx/origin/traced_import.h"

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
    onnx_origin *origin;      /* The model that `c` was imported from, or NULL. */
    const onnx_origin *whole; /* Unless this is NULL, `origin` is it without its trusted nodes. */
    encoded_origin encoded;   /* It has no bytes if a backend cannot be given that model. */
} source;

/* Whether the path is that of a model, or of a data set. */
bool names_a_model(const char *where);

/* For a data set, the model beside it; for anything else, the path itself. */
path model_file_of(const char *where);

/* Takes over the case and the origin of an import that succeeded. */
void source_from_import(source *s, const char *where, traced_import *made,
                        const onnx_surroundings *around);

/* A test folder must have just one data set, which then stands for it. */
bool choose_data_set(const char *where, path *chosen, verdict *v);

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
