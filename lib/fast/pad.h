/* pad. It writes the result a row at a time, and copies the middle of each row in one piece. */
#pragma once

#include "lib/fast/machine.h"
#include "lib/fast/view.h"

typedef struct ls_padded_axis {
    int64_t length;         /* in the result */
    int64_t before;         /* where the parent's cells start in it */
    int64_t extent, stride; /* in the parent */
} ls_padded_axis;

typedef struct ls_padding {
    ls_pad_mode mode;
    int rank; /* At least 1. */
    int64_t rows;
    ls_padded_axis axes[LS_MAX_RANK];
} ls_padding;

/* The result must not be empty. */
ls_padding ls_padding_of(const ls_attrs *attrs, const ls_view *from, const ls_shape *result);

void ls_pad_run(const ls_padding *padding, float *out, const float *in, float value,
                const ls_machine *machine);
