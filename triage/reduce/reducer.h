/* The state of a reduction, and its passes. A pass proposes edits of the best case so far; an
 * accepted one replaces that case, so a pass holds no pointer into it across a proposal. */
#pragma once

#include "oracle/case/edit.h"
#include "oracle/case/instance.h"
#include "triage/reduce/reduce.h"

enum {
    FEW_CELLS = 2048, /* Any candidate may list this many cells. */
};

/* One bug can show in many ways, depending on the data and the op. Moving to plainer ones is what
 * gives it one signature, so those edits may change how the case fails. */
typedef enum leeway {
    SAME_KIND,
    FINER_KIND, /* The same kind of failure, or one that is less basic. */
    ANY_KIND,
} leeway;

typedef struct reducer {
    const reduce_job *job;
    test_case *best;
    char *text;
    int64_t cells;     /* The cells of the best case's largest tensor. */
    unsigned kind;     /* the bit of the test's answer that must remain */
    size_t sound;      /* how many nodes come before the first that is refused */
    unsigned operands; /* The best case's operand_flags. */
    instance built;
    ls_tensor **values; /* The reference's values by node index, computed on demand. */
    size_t accepted;
    /* Within one phase no case is the best twice, so that edits cannot go in circles. */
    size_t phase;
    /* A pass cuts the graph into at most this many parts, so that long strides come first. */
    size_t parts;
    bool raw_words;
    bool trusts_first; /* The first case is not tested. */
    void *answers;     /* a tree of the texts that have been tested */
    ls_arena arena;
} reducer;

/* The test's answer for a candidate, which is pruned first and is not freed. */
unsigned reducer_ask(reducer *r, test_case *candidate);

/* Frees the candidate, and makes it the best case if it is new and still fails. */
bool propose(reducer *r, test_case *candidate, leeway allowed);

bool reducer_start(reducer *r, const test_case *c, const reduce_job *job);

/* Takes the case for a failing one, with no test. Returns false if it is ill-formed. */
bool reducer_start_untested(reducer *r, const test_case *c, const reduce_job *job);
void reducer_end(reducer *r);
bool reducer_has_time(const reducer *r);

/*
 * The shape and the value of a sound node of the best case. The value is NULL if it cannot be
 * computed.
 */
const ls_shape *best_shape(const reducer *r, size_t id);
const ls_tensor *best_value(reducer *r, size_t id);

/* Gives every source but the indices distinct ordinary words, which show any bug that is not
 * about the data. */
void make_generic(test_case *c, uint64_t variation);

void isolate_suspect(reducer *r);
void reduce_outputs(reducer *r);
void reduce_graph(reducer *r);
void reduce_settings(reducer *r);
void reduce_layouts(reducer *r);
void reduce_spellings(reducer *r);
void reduce_shapes(reducer *r);
void reduce_ops(reducer *r);
void reduce_attributes(reducer *r);
void reduce_data(reducer *r);
void reduce_types(reducer *r);
void reduce_blocks(reducer *r);
void reduce_groups(reducer *r);
void reduce_indices(reducer *r);

/* Proposes the same values in each other type of the same kind, and in F32. */
void propose_other_types(reducer *r);

/* After some axes were resized, gives the scales and the reshapes the shapes that now fit. */
void refit_to_axes(test_case *c);

/* Keeps a source's recipe, and those of its patches that still fit. */
void reshape_source(test_case *c, size_t id, ls_shape shape);

/* Brings the sources that are indices inside their axes, in a well-formed case. */
void refit_indices(test_case *c);

/* Tries a conv or a pool without a key, and with x grown so that its window still fits. */
bool try_wider_without(reducer *r, size_t id, ls_key key);

/* Tries a conv or a pool without its dilation or its padding, and with what hangs on that cut to
 * match. */
bool try_narrower_without(reducer *r, size_t id, ls_key key);

/* Gives the sources that are scales or zero points the shape that their op now needs. */
void refit_scales(test_case *c);

/* Moves to generic data if that fails too, and to the way in which it mostly fails. */
void generalise_data(reducer *r);

void reduce_gradients(reducer *r);

/* Gives each cotangent that is a source the shape and the type of its y, where they differ. */
void refit_cotangents(test_case *c);

/* A copy of the best case, in which a node has another parent. */
test_case *with_parent(const reducer *r, size_t id, size_t edge, int64_t parent);

/* Makes a node of a copy of the best case a source. It holds the value that the node had, or
 * generic data if that is unknown or not wanted. */
void freeze_node(reducer *r, test_case *c, size_t id, bool with_value);

/* A copy of a list without the items from `start` up to `end`, which lives as long as the case. */
ls_list list_without(test_case *c, ls_list list, size_t start, size_t end);
