/* What the cmocka tests share. Every helper fails the test rather than return an error. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fuzz/generate/random.h"
#include "lib/tensor/tensor.h"
#include "lib/tensor/word.h"
#include "oracle/check/check.h"

/* A pointer and a length, in the order that the public API takes them. */
#define EXTENTS(...) COUNT_OF(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})
#define IDS(...) ((int64_t[]){__VA_ARGS__}), COUNT_OF(((int64_t[]){__VA_ARGS__}))

/* Runs the statement that follows with `dice d` for each of `count` fixed seeds. */
#define FOR_SEEDS(d, count) for (dice d = {0}; (d).seed < (count); (d) = (dice){(d).seed + 1, 0})

/* Returns `pointer`, which must not be NULL. */
void *present(void *pointer) __attribute__((returns_nonnull));

test_case *parse(const char *text);

/* The verdict of the one check on a case's text. */
verdict verdict_of(const char *text, const backend *b);

/* The same under other terms than strict ones, with an excuse for any failure. */
verdict verdict_under(const char *text, const backend *b, const check_terms *terms);

/* As verdict_under, which uses intervals alone, but it may go on node by node and by the spread. */
verdict verdict_escalated(const char *text, const backend *b, const check_terms *terms,
                          escalation escalates);

/* A row-major tensor of special and ordinary words. */
ls_tensor *random_tensor(dice *d, const ls_shape *shape);

/* A shape of 1 to `most` cells. */
ls_shape nonempty_shape(dice *d, int64_t most);

/* An op that is elementwise and has two parents, and attributes for it. */
ls_op random_binary_op(dice *d, ls_attrs *attrs);

ls_tensor *apply(ls_op op, const ls_attrs *attrs, const ls_tensor *left, const ls_tensor *right,
                 const ls_schedule *schedule);

/* Shape and words, for row-major tensors. */
void assert_same_tensor(const ls_tensor *a, const ls_tensor *b);

void assert_contains(const char *text, const char *part);

/* The reference's result for a fold of one parent. */
ls_status reference_fold(ls_op op, const ls_attrs *attrs, ls_tensor *parent, ls_tensor *result);
