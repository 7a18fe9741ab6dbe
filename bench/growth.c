/* How the library grows with a graph: the memory that a long chain needs, and the time to lower
 * one. Every third node is a softmax, so that the chain cannot all be fused. */
#include "oracle/support/clock.h"
#include "oracle/support/median.h"
#include "oracle/support/status.h"

#include <lockstep/lockstep.h>

#include <malloc.h>
#include <stdio.h>

enum {
    CELLS = 1 << 20,
    ROUNDS = 9,
};

static ls_graph *chain(int64_t length) {
    ls_graph *graph = required(ls_graph_new(NULL));
    ls_graph_input(graph, 1, (int64_t[]){CELLS}, NULL);
    for (int64_t id = 0; id < length; id++) {
        if (id % 3 == 2)
            ls_graph_add(graph, LS_OP_SOFTMAX, &id, 1, &(ls_attr){LS_KEY_AXIS}, 1, NULL);
        else
            ls_graph_add(graph, id % 3 ? LS_OP_MUL : LS_OP_ADD, (int64_t[]){id, 0}, 2, NULL, 0,
                         NULL);
    }
    return graph;
}

static double seconds_to_lower(int64_t length) {
    ls_graph *graph = chain(length);
    double seconds[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        malloc_trim(0); // or only the small graph would find its pages mapped
        double start = seconds_now();
        ls_program *program = required(ls_lower(graph, &length, 1, NULL));
        seconds[round] = seconds_now() - start;
        ls_program_free(program);
    }
    ls_graph_free(graph);
    return median_of(seconds, ROUNDS);
}

static double bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* The program keeps all that a run has used, so this is the peak. */
static double tensors_needed(int64_t length) {
    ls_graph *graph = chain(length);
    ls_tensor *x = required(ls_tensor_new(1, (int64_t[]){CELLS}, NULL));
    ls_tensor *y = required(ls_tensor_new(1, (int64_t[]){CELLS}, NULL));
    double before = bytes_in_use();
    ls_program *program = required(ls_lower(graph, &length, 1, NULL));
    require(ls_run(program, (const ls_tensor *[]){x}, 1, &y, 1, NULL, NULL) == LS_OK);
    double tensors = (bytes_in_use() - before) / (CELLS * sizeof(float));
    ls_program_free(program);
    ls_tensor_free(y);
    ls_tensor_free(x);
    ls_graph_free(graph);
    return tensors;
}

int main(void) {
    double small = seconds_to_lower(10000);
    double large = seconds_to_lower(100000);
    printf("lowering 10,000 nodes: %.1f ms; 100,000: %.1f ms, or %.1f times as long\n", small * 1e3,
           large * 1e3, large / small);
    printf("a chain of 1,000 nodes needs %.1f tensors beside its input and output\n",
           tensors_needed(1000));
    return 0;
}
