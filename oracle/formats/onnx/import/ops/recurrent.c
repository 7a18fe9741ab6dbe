/* RNN, GRU and LSTM, unrolled. A gate is one `linear` of the input and the state side by side, so
 * that a contract lets its terms be added in any order. */
#include "oracle/formats/onnx/import/input_ranges.h"
#include "oracle/formats/onnx/import/ops/table.h"

#define RECURRENT "activations clip direction hidden_size layout"

enum {
    IN_X,
    IN_W,
    IN_R,
    IN_B,
    IN_LENGTHS,
    IN_HIDDEN,
    IN_CELL,
    IN_PEEPHOLES
};
enum {
    FORWARD,
    REVERSE,
    BIDIRECTIONAL
};
enum {
    MOST_GATES = 4,
    MOST_ACTIVATIONS = 3
};

typedef struct state {
    int64_t hidden, cell; /* [batch,width]; only an LSTM has the second */
} state;

/* One direction of a layer. */
typedef struct layer {
    importer *im;
    int64_t width;
    ls_op activations[MOST_ACTIVATIONS];
    int64_t w[MOST_GATES], r[MOST_GATES], w_bias[MOST_GATES], r_bias[MOST_GATES];
    int64_t joined[MOST_GATES], joined_bias[MOST_GATES];
    int64_t peepholes[MOST_GATES];
} layer;

typedef struct cell_kind {
    int gates, activation_count;
    ls_op activations[MOST_ACTIVATIONS];
    state (*step)(const layer *l, int64_t x, state before);
} cell_kind;

static int64_t linear(const layer *l, int64_t x, int64_t weight, int64_t bias) {
    return import_op(l->im, LS_OP_LINEAR, (int64_t[]){x, weight, bias},
                     has_input(l->im, IN_B) ? 3 : 2, NULL);
}

static int64_t side_by_side(importer *im, int64_t left, int64_t right) {
    return emit_along(im, LS_OP_CONCAT, (int64_t[]){left, right}, 2, 1);
}

static int64_t gate_sum(const layer *l, int gate, int64_t both) {
    return linear(l, both, l->joined[gate], l->joined_bias[gate]);
}

static int64_t activated(const layer *l, int activation, int64_t sum) {
    importer *im = l->im;
    if (attribute_named(im, "clip")) {
        int64_t limit = emit_like(im, sum, word_attribute(im, "clip", 0));
        sum = import_op(im, LS_OP_CLIP, (int64_t[]){sum, emit_unary(im, LS_OP_NEG, limit), limit},
                        3, NULL);
    }
    return emit_unary(im, l->activations[activation], sum);
}

static int64_t sum_of_products(importer *im, int64_t a, int64_t b, int64_t c, int64_t d) {
    int64_t first = emit_binary(im, LS_OP_MUL, a, b);
    return emit_binary(im, LS_OP_ADD, first, emit_binary(im, LS_OP_MUL, c, d));
}

static int64_t one_minus(importer *im, int64_t x) {
    return emit_binary(im, LS_OP_SUB, emit_like(im, x, 1), x);
}

static state rnn_step(const layer *l, int64_t x, state before) {
    return (state){activated(l, 0, gate_sum(l, 0, side_by_side(l->im, x, before.hidden)))};
}

static state gru_step(const layer *l, int64_t x, state before) {
    enum {
        UPDATE,
        RESET,
        CANDIDATE
    };
    importer *im = l->im;
    int64_t both = side_by_side(im, x, before.hidden);
    int64_t update = activated(l, 0, gate_sum(l, UPDATE, both));
    int64_t reset = activated(l, 0, gate_sum(l, RESET, both));
    int64_t sum;
    if (integer_attribute(im, "linear_before_reset", 0)) {
        int64_t recalled = linear(l, before.hidden, l->r[CANDIDATE], l->r_bias[CANDIDATE]);
        recalled = emit_binary(im, LS_OP_MUL, reset, recalled);
        sum = emit_binary(im, LS_OP_ADD, linear(l, x, l->w[CANDIDATE], l->w_bias[CANDIDATE]),
                          recalled);
    } else {
        sum = gate_sum(l, CANDIDATE,
                       side_by_side(im, x, emit_binary(im, LS_OP_MUL, reset, before.hidden)));
    }
    int64_t candidate = activated(l, 1, sum);
    return (state){sum_of_products(im, one_minus(im, update), candidate, update, before.hidden)};
}

static int64_t lstm_gate(const layer *l, int gate, int64_t both, int64_t cell) {
    int64_t sum = gate_sum(l, gate, both);
    if (has_input(l->im, IN_PEEPHOLES))
        sum = emit_binary(l->im, LS_OP_ADD, sum,
                          emit_binary(l->im, LS_OP_MUL, l->peepholes[gate], cell));
    return activated(l, 0, sum);
}

static state lstm_step(const layer *l, int64_t x, state before) {
    enum {
        INPUT,
        OUTPUT,
        FORGET,
        CANDIDATE
    };
    importer *im = l->im;
    int64_t both = side_by_side(im, x, before.hidden);
    int64_t input = lstm_gate(l, INPUT, both, before.cell);
    int64_t forget = integer_attribute(im, "input_forget", 0)
                         ? one_minus(im, input)
                         : lstm_gate(l, FORGET, both, before.cell);
    int64_t candidate = activated(l, 1, gate_sum(l, CANDIDATE, both));
    int64_t cell = sum_of_products(im, forget, before.cell, input, candidate);
    int64_t output = lstm_gate(l, OUTPUT, both, cell);
    return (state){emit_binary(im, LS_OP_MUL, output, emit_unary(im, l->activations[2], cell)),
                   cell};
}

/* The sizes of the whole node. */
typedef struct recurrence {
    const cell_kind *kind;
    int direction;
    int64_t directions, steps, batch, features, width;
    bool is_batch_first;
} recurrence;

static ls_shape state_shape(const recurrence *r) {
    return r->is_batch_first ? (ls_shape){3, {r->batch, r->directions, r->width}}
                             : (ls_shape){3, {r->directions, r->batch, r->width}};
}

static bool read_recurrence(importer *im, recurrence *r) {
    r->direction = choice_attribute(
        im, "direction", (const char *const[]){"forward", "reverse", "bidirectional", NULL});
    if (r->direction < 0 || !input_has_rank(im, IN_X, 3, 3) || !input_has_rank(im, IN_R, 3, 3))
        return false;
    ls_shape x = input_shape(im, IN_X);
    r->is_batch_first = integer_attribute(im, "layout", 0);
    r->directions = r->direction == BIDIRECTIONAL ? 2 : 1;
    r->steps = x.extents[r->is_batch_first];
    r->batch = x.extents[!r->is_batch_first];
    r->features = x.extents[2];
    r->width = input_shape(im, IN_R).extents[2];
    if (integer_attribute(im, "hidden_size", r->width) != r->width)
        return import_invalid(im, "its weights do not fit its `hidden_size`") == 0;
    if (r->steps == 0)
        return import_unsupported(im, "%s of no steps", im->op->op_type) == 0;
    if (r->steps > CASE_MAX_NODES)
        return import_fail(im, CASE_LIMIT, "a case has at most %d nodes", CASE_MAX_NODES) == 0;
    int64_t rows = r->kind->gates * r->width;
    ls_shape shapes[] = {x,
                         {3, {r->directions, rows, r->features}},
                         {3, {r->directions, rows, r->width}},
                         {2, {r->directions, 2 * rows}},
                         {1, {r->batch}},
                         state_shape(r),
                         state_shape(r),
                         {2, {r->directions, 3 * r->width}}};
    for (size_t i = 0; i < im->op->n_input; i++)
        if (has_input(im, i) && !input_has_shape(im, i, &shapes[i]))
            return false;
    return true;
}

/* The cells at one position of an axis, without that axis. */
static int64_t at(importer *im, int64_t x, int axis, int64_t index) {
    ls_shape shape = import_shape(im, x);
    if (x < 0)
        return -1;
    shape.rank--;
    for (int each = axis; each < shape.rank; each++)
        shape.extents[each] = shape.extents[each + 1];
    return emit_reshape(im, emit_slice(im, x, axis, index, index + 1), &shape);
}

/* Block `block` of one direction's rows of an input, or -1 if that is left out. */
static int64_t block_of(const layer *l, size_t input, int direction, int block) {
    if (!has_input(l->im, input))
        return -1;
    int64_t rows =
        emit_slice(l->im, input_node(l->im, input), 1, block * l->width, (block + 1) * l->width);
    return at(l->im, rows, 0, direction);
}

static bool read_activations(layer *l, const recurrence *r, int direction) {
    static const char *const names[] = {"Sigmoid", "Tanh", "Relu", "Softplus", NULL};
    static const ls_op ops[] = {LS_OP_SIGMOID, LS_OP_TANH, LS_OP_RELU, LS_OP_SOFTPLUS};
    const Onnx__AttributeProto *given = attribute_named(l->im, "activations");
    int count = r->kind->activation_count;
    if (given && given->n_strings < (size_t)(count * r->directions))
        return import_invalid(l->im, "it needs %d activations for each direction", count) == 0;
    for (int i = 0; i < count; i++) {
        int choice =
            given ? text_choice(l->im, "activations", given->strings[direction * count + i], names)
                  : 0;
        if (choice < 0)
            return false;
        l->activations[i] = given ? ops[choice] : r->kind->activations[i];
    }
    return true;
}

static void read_weights(layer *l, const recurrence *r, int direction) {
    for (int gate = 0; gate < r->kind->gates; gate++) {
        l->w[gate] = block_of(l, IN_W, direction, gate);
        l->r[gate] = block_of(l, IN_R, direction, gate);
        l->w_bias[gate] = block_of(l, IN_B, direction, gate);
        l->r_bias[gate] = block_of(l, IN_B, direction, r->kind->gates + gate);
        l->joined[gate] = side_by_side(l->im, l->w[gate], l->r[gate]);
        l->joined_bias[gate] = emit_binary(l->im, LS_OP_ADD, l->w_bias[gate], l->r_bias[gate]);
        l->peepholes[gate] = gate < 3 ? block_of(l, IN_PEEPHOLES, direction, gate) : -1;
    }
}

static int64_t first_state(importer *im, const recurrence *r, size_t input, int direction) {
    if (has_input(im, input))
        return at(im, input_node(im, input), r->is_batch_first, direction);
    return emit_broadcast(im, emit_like(im, input_node(im, IN_X), 0),
                          &(ls_shape){2, {r->batch, r->width}});
}

/* Joins tensors on a new axis. */
static int64_t stacked(importer *im, int64_t *parts, int64_t count, int axis) {
    for (int64_t i = 0; i < count; i++)
        parts[i] = emit_unsqueeze(im, parts[i], axis);
    return count == 1 ? parts[0] : emit_along(im, LS_OP_CONCAT, parts, (size_t)count, axis);
}

/* Returns the hidden states of all steps. Past its length, a sequence keeps its state and gives
 * zeros. */
static int64_t run_direction(importer *im, const recurrence *r, int direction, state *last) {
    layer l = {im, r->width};
    if (!read_activations(&l, r, direction))
        return -1;
    read_weights(&l, r, direction);
    bool has_cell = r->kind->step == lstm_step;
    int64_t lengths =
        has_input(im, IN_LENGTHS) ? emit_unsqueeze(im, input_node(im, IN_LENGTHS), 1) : -1;
    int64_t *results = import_scratch(im, (size_t)r->steps, sizeof *results);
    state now = {first_state(im, r, IN_HIDDEN, direction)};
    now.cell = has_cell ? first_state(im, r, IN_CELL, direction) : -1;
    for (int64_t done = 0; done < r->steps; done++) {
        int64_t step = direction == 1 || r->direction == REVERSE ? r->steps - 1 - done : done;
        state next = r->kind->step(&l, at(im, input_node(im, IN_X), r->is_batch_first, step), now);
        results[step] = next.hidden;
        if (next.hidden < 0)
            return -1;
        if (has_input(im, IN_LENGTHS)) {
            int64_t is_over = emit_with_number(im, LS_OP_LESS_EQUAL, lengths, (double)step);
            results[step] = emit_where(im, is_over, emit_like(im, next.hidden, 0), next.hidden);
            next.hidden = emit_where(im, is_over, now.hidden, next.hidden);
            next.cell = has_cell ? emit_where(im, is_over, now.cell, next.cell) : -1;
        }
        now = next;
    }
    *last = now;
    return stacked(im, results, r->steps, r->is_batch_first);
}

static int64_t unrolled(importer *im, const cell_kind *kind) {
    recurrence r = {kind};
    if (!read_recurrence(im, &r))
        return -1;
    if (has_input(im, IN_LENGTHS))
        prefer_range(im, input_node(im, IN_LENGTHS), 1, (double)r.steps);
    int64_t sequences[2] = {-1, -1};
    int64_t hidden[2] = {-1, -1};
    int64_t cells[2] = {-1, -1};
    for (int direction = 0; direction < r.directions; direction++) {
        state last = {-1, -1};
        sequences[direction] = run_direction(im, &r, direction, &last);
        hidden[direction] = last.hidden;
        cells[direction] = last.cell;
    }
    if (wants_output(im, 1))
        set_output(im, 1, stacked(im, hidden, r.directions, r.is_batch_first));
    if (wants_output(im, 2))
        set_output(im, 2, stacked(im, cells, r.directions, r.is_batch_first));
    return stacked(im, sequences, r.directions, 1 + r.is_batch_first);
}

static int64_t rnn(importer *im) {
    return unrolled(im, &(cell_kind){1, 1, {LS_OP_TANH}, rnn_step});
}

static int64_t gru(importer *im) {
    return unrolled(im, &(cell_kind){3, 2, {LS_OP_SIGMOID, LS_OP_TANH}, gru_step});
}

static int64_t lstm(importer *im) {
    return unrolled(im, &(cell_kind){4, 3, {LS_OP_SIGMOID, LS_OP_TANH, LS_OP_TANH}, lstm_step});
}

const op_import recurrent_imports[] = {
    {"GRU", gru, 3, 6, RECURRENT " linear_before_reset", 1, .widens = true},
    {"LSTM", lstm, 3, 8, RECURRENT " input_forget", 2, .widens = true},
    {"RNN", rnn, 3, 6, RECURRENT, 1, .widens = true},
    {0},
};
