#include "lib/fast/workspace.h"

#include "lib/tensor/poison.h"
#include "lib/tensor/storage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE_CLASSES = 64,
};

/* The vacant rooms of each class, as lists of their numbers plus one. */
typedef struct vacancies {
    size_t first[SIZE_CLASSES];
    size_t *next;
} vacancies;

/* A room serves buffers within a factor of two of each other. */
static size_t *list_for(vacancies *vacant, const ls_buffer *buffer) {
    return &vacant->first[__builtin_clzll((uint64_t)buffer->count)];
}

static void move_in(ls_program *program, vacancies *vacant, ls_buffer *buffer) {
    size_t *list = list_for(vacant, buffer);
    buffer->room = *list ? *list - 1 : program->room_count++;
    *list = *list ? vacant->next[buffer->room] : 0;
    if (program->rooms[buffer->room] < buffer->count)
        program->rooms[buffer->room] = buffer->count;
}

static void move_out(vacancies *vacant, const ls_buffer *buffer) {
    size_t *list = list_for(vacant, buffer);
    vacant->next[buffer->room] = *list;
    *list = buffer->room + 1;
}

static bool is_repeated(const ls_instruction *instruction, int operand) {
    for (int i = 0; i < operand; i++)
        if (instruction->operands[i] == instruction->operands[operand])
            return true;
    return false;
}

bool ls_plan_rooms(ls_program *program) {
    vacancies vacant = {.next = calloc(program->buffer_count, sizeof(size_t))};
    program->rooms = ls_arena_new(&program->arena, program->buffer_count, sizeof(int64_t));
    bool has_memory = vacant.next && program->rooms;
    for (size_t i = 0; has_memory && i < program->input_count; i++) {
        ls_buffer *input = &program->buffers[program->inputs[i].buffer];
        if (input->count > 0)
            move_in(program, &vacant, input);
    }
    for (size_t i = 0; has_memory && i < program->instruction_count; i++) {
        const ls_instruction *instruction = &program->instructions[i];
        ls_buffer *out = &program->buffers[instruction->out];
        if (out->role == LS_ROLE_SCRATCH && out->first_write == i)
            move_in(program, &vacant, out);
        for (int k = 0; k < instruction->operand_count; k++) {
            const ls_buffer *read = &program->buffers[instruction->operands[k]];
            if (read->role == LS_ROLE_SCRATCH && read->count > 0 && read->reads_before == i + 1 &&
                !is_repeated(instruction, k))
                move_out(&vacant, read);
        }
    }
    free(vacant.next);
    return has_memory;
}

static void free_workspace(const ls_program *program, ls_workspace *space) {
    if (!space)
        return;
    for (size_t i = 0; space->rooms && i < program->room_count; i++)
        free(space->rooms[i]);
    free(space->rooms);
    free(space->destinations);
    free(space->bindings);
    free(space);
}

ls_workspace *ls_workspace_take(const ls_program *program) {
    ls_workspace *space = atomic_exchange(program->spare, NULL);
    if (space) {
        memset(space->bindings, 0, program->buffer_count * sizeof(ls_binding));
        return space;
    }
    if (!(space = malloc(sizeof *space)))
        return NULL;
    *space = (ls_workspace){calloc(program->buffer_count, sizeof(ls_binding)),
                            calloc(program->output_count + 1, sizeof(ls_destination)),
                            calloc(program->room_count + 1, sizeof(float *))};
    if (space->bindings && space->destinations && space->rooms)
        return space;
    free_workspace(program, space);
    return NULL;
}

void ls_workspace_leave(const ls_program *program, ls_workspace *space) {
    free_workspace(program, atomic_exchange(program->spare, space));
}

bool ls_workspace_house(ls_workspace *space, const ls_program *program, size_t buffer) {
    const ls_buffer *planned = &program->buffers[buffer];
    int64_t capacity = program->rooms[planned->room];
    float **room = &space->rooms[planned->room];
    if (!*room && !(*room = ls_storage_new(capacity)))
        return false;
    LS_UNPOISON(*room, (size_t)planned->count * sizeof(float));
    LS_POISON(*room + planned->count, (size_t)(capacity - planned->count) * sizeof(float));
    space->bindings[buffer].cells = *room;
    return true;
}
