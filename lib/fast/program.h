/* What lies behind the public ls_program: passes over numbered buffers. */
#pragma once

#include "lib/fast/pass.h"
#include "lib/tensor/arena.h"

typedef enum ls_role {
    LS_ROLE_SCRATCH, /* occupies a room (see workspace.h) from its first write to its last read */
    LS_ROLE_INPUT,
    LS_ROLE_CONST,
    LS_ROLE_OUTPUT,
} ls_role;

typedef struct ls_buffer {
    ls_role role;
    int64_t count;
    float *cells; /* A const's cells, which the program owns. */
    /* The room of a non-empty scratch buffer, or of an input that must be copied. */
    size_t room;
    size_t first_write;  /* the instruction that starts to fill it */
    size_t reads_before; /* no instruction from this one on reads it */
} ls_buffer;

typedef struct ls_instruction {
    ls_pass pass;
    size_t out, operands[LS_MOST_OPERANDS]; /* buffers */
    int operand_count;
    int64_t node; /* The id of the node to blame for an index or an i64 that is out of range. */
} ls_instruction;

/* An input or an output of the program. Each has a buffer to itself. */
typedef struct ls_port {
    ls_shape shape;
    size_t buffer;
    int64_t node;
} ls_port;

struct ls_program {
    ls_arena arena;
    ls_buffer *buffers;
    size_t buffer_count;
    ls_instruction *instructions;
    size_t instruction_count;
    ls_port *inputs;
    size_t input_count;
    ls_port *outputs;
    size_t output_count;
    int64_t *rooms; /* The capacity of each room, in cells. */
    size_t room_count;
    /* The workspace that the last run left for reuse, or NULL. */
    _Atomic(struct ls_workspace *) *spare;
};
