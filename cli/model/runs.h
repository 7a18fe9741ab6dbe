/* A model as `diff` and `reduce` run it: as one case for each size of its symbolic extents, and
 * without the nodes that Lockstep cannot judge. */
#pragma once

#include "cli/model/sizes.h"
#include "cli/model/unknown_ops.h"
#include "cli/result.h"
#include "cli/source.h"

typedef struct model_runs {
    const char *path;
    path file;
    onnx_surroundings around;
    char *outline;
    size_t outline_length;
    onnx_origin *declared; /* It holds the extents' names. */
    open_extent *extents;
    size_t extent_count;
    int round;
    bool has_opened;
    traced_import whole; /* The last import of all the nodes, if that failed. */
    unknown_ops unknown;
    model_notes notes;     /* Of the runs so far. */
    int64_t trusted_cells; /* Those of the model's outputs, at the last size. */
    case_error refusal;    /* Why the first size that was tried could not be imported. */
} model_runs;

/* `where` is a model or a data set. The worker is asked for the results of unknown ops. Close the
 * runs either way. */
bool model_runs_open(model_runs *m, const char *where, const bindings *given, worker *runner,
                     const run_options *options, verdict *v);
void model_runs_close(model_runs *m);

/* Opens the source at the next size. The caller closes it before the next call. Returns false when
 * there is none, and sets the verdict if there never was one. */
bool model_runs_next(model_runs *m, source *s, verdict *v);
