/* Comparing two cases field by field, with no help from the writer. */
#pragma once

#include "oracle/case/case.h"

typedef struct case_difference {
    const char *what; /* NULL if the cases mean the same */
    position at;      /* in the first case */
} case_difference;

case_difference case_compare(const test_case *a, const test_case *b);

bool lists_equal(ls_list a, ls_list b);

/* Compares bit for bit. */
bool words_equal(word_list a, word_list b);
bool data_equal(const case_data *a, const case_data *b);
bool attributes_equal(const ls_attrs *first, const ls_attrs *second, ls_key key);
