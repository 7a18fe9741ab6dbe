#include "oracle/probe/accumulator.h"

#include "oracle/contract/rules.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"

enum {
    ROWS = 64,
    TERMS = 1024,
    COLUMNS = 16,
    TOO_LARGE_FOR_BF16 = 1 << 9,
    TOO_LARGE_FOR_F16 = 1 << 13,
};

bool has_accumulator(ls_op op, ls_type type) {
    return (type == LS_F16 || type == LS_BF16) &&
           ((ls_op_folds(op) && op_adds(op)) || op == LS_OP_LINEAR || op == LS_OP_CONV ||
            op == LS_OP_AVG_POOL);
}

/* The three terms lie 2^j apart, as those of one lane of a vector do, or of neighbouring blocks. */
static void write_row(FILE *out, int row, int large, uint64_t random) {
    int step = 1 << random % 9;
    int first = row * TERMS + (int)(random / 9 % (uint64_t)(TERMS - 2 * step));
    fprintf(out, "%d: %d, %d: 1, %d: %d,\n", first, large, first + step, first + 2 * step, -large);
}

char *accumulator_case(ls_op op, ls_type type, int number) {
    const char *name = ls_types[type].name;
    int rows = op == LS_OP_SUM ? 1 : ROWS;
    text_buffer text;
    require(text_open(&text));
    fprintf(text.out, "lockstep 5\nx = input %s[%d,%s%d%s] cycle {0} at {\n", name, rows,
            op == LS_OP_AVG_POOL ? "1," : "", TERMS, op == LS_OP_CONV ? ",1" : "");
    for (int row = 0; row < rows; row++)
        write_row(text.out, row,
                  number < ACCUMULATOR_CASES / 2 ? TOO_LARGE_FOR_BF16 : TOO_LARGE_FOR_F16,
                  splitmix64((uint64_t)number % (ACCUMULATOR_CASES / 2), (uint64_t)row));
    fputs("}\n", text.out);
    if (op == LS_OP_CONV)
        fprintf(text.out, "w = param %s[%d,%d,1] cycle {1}\ny = conv x w\n", name, COLUMNS, TERMS);
    else if (op == LS_OP_AVG_POOL)
        fprintf(text.out, "y = avg_pool x window=[%d]\n", TERMS);
    else if (op == LS_OP_CUMSUM)
        fputs("y = cumsum x axis=1\n", text.out);
    else if (ls_ops[op].arity == 1)
        fprintf(text.out, "y = %s x%s\n", ls_ops[op].name, op == LS_OP_SUM ? "" : " axes=[1]");
    else if (op == LS_OP_MATMUL && number % 2 == 1) // A dot product is often a kernel of its own.
        fprintf(text.out, "w = param %s[%d] cycle {1}\ny = matmul x w\n", name, TERMS);
    else
        fprintf(text.out, "w = param %s[%d,%d] cycle {1}\ny = %s x w\n", name,
                op == LS_OP_LINEAR ? COLUMNS : TERMS, op == LS_OP_LINEAR ? TERMS : COLUMNS,
                ls_ops[op].name);
    return required(text_close(&text, &(size_t){0}));
}

ls_type accumulator_in(const contract *terms, ls_op op, ls_type type) {
    if (ops_have(terms->typed_ops[type][LIBERTY_BF16_ACCUMULATOR], op))
        return LS_BF16;
    return ops_have(terms->typed_ops[type][LIBERTY_F16_ACCUMULATOR], op) ? LS_F16 : LS_F32;
}
