/* The case writer. What it writes reads back as the same case. */
#pragma once

#include "oracle/case/case.h"

#include <stdio.h>

typedef struct write_style {
    bool raw_words;      /* every word as bits */
    const char *newline; /* NULL for "\n" */
    ls_type type;        /* That of the words that write_words is given. */
} write_style;

/* Chooses decimals, or raw bits if the case lists more than `most` words: nobody reads so many, and
 * decimals are slow to write. */
write_style style_for(const test_case *c, size_t most);

enum {
    READABLE_WORDS = 1 << 16,
};

/* The whole case as a string for the caller to free, or NULL when out of memory. */
char *case_write(const test_case *c, write_style style, size_t *length);

/* These write parts of a case, with no newline at the end. Call them inside a word_scope. */
void write_words(FILE *out, word_list words, write_style style);
void write_expectation(FILE *out, const test_case *c, const expectation *expect, write_style style);

/* A node's whole statement, and the end of its line. */
void write_node(FILE *out, const test_case *c, const case_node *node, write_style style);

/* A node's statement without its data and declared shape, to quote it in a message. */
void write_node_head(FILE *out, const test_case *c, const case_node *node, write_style style);
