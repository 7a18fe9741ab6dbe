/* Faults that harm the process, or that show only now and then. */
#include "oracle/backends/faulty/scene.h"

#include <stdlib.h>
#include <sys/random.h>

static void crash(scene *s) {
    if (s->op == LS_OP_BROADCAST_TO && s->rank == 8 && s->parents[0].scene->rank < 7)
        abort();
}

static void over_read(scene *s) {
    if (s->op == LS_OP_LOG && s->count % 4 == 3)
        (void)*(volatile float *)&s->left[s->count];
}

static void over_write(scene *s) {
    if (s->op == LS_OP_SWAP && s->destination && s->count % 8 == 6)
        s->destination[s->count] = 1;
}

/* Imitates a kernel that loops over the outer axes of an empty tensor. */
static void hang(scene *s) {
    volatile bool busy =
        s->op == LS_OP_CONCAT && s->count == 0 && s->node->shape.extents[0] > INT32_MAX;
    while (busy) {
    }
}

static void flaky(scene *s) {
    unsigned char luck = 1;
    if (s->op == LS_OP_MIN && s->count > 0 && s->settings[SETTING_THREADS] > 2 &&
        getrandom(&luck, 1, 0) == 1 && luck % 3 == 0)
        unwrite(s, 0, 1);
}

const planted_fault process_faults[] = {
    FAULT("crash", "broadcast_to aborts when it adds several axes to reach rank 8", crash),
    FAULT("over-read", "log reads past a tail of 3 cells, and its output is right", over_read),
    FAULT("over-write", "swap writes past an output whose tail has 6 cells", over_write),
    FAULT("hang", "an empty concat with an enormous first axis never ends", hang),
    FAULT("flaky", "min on over two threads loses a cell in a third of its calls", flaky),
    {0},
};
