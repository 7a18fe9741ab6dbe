/* `fast` reads a convolution's windows as it multiplies, and the reference builds their matrix.
 * They must give the same bits on each instruction set, at sizes that take several threads and
 * blocks. A block has at most 264 rows, 128 terms and at most 64 columns. */
#include "tests/support/support.h"

static void assert_same_bits(const char *graph) {
    char text[512];
    snprintf(text, sizeof text, "lockstep 5\nschedule threads=3 grain=512\n%s", graph);
    verdict v = verdict_of(text, &fast_backend);
    if (v.outcome != OUTCOME_OK)
        fail_msg("%s\n%s", text, v.message);
    assert_true(v.judged_cells > 0 && v.unjudged_cells == 0);
}

static void past_a_block_of_rows_terms_and_columns(void **state) {
    assert_same_bits("x = input [1,15,6,11] uniform 1\n"
                     "w = param [269,15,3,3] uniform 2\n"
                     "b = param [269] uniform 3\n"
                     "y = conv x w b pads=[1,1,1,1]");
}

static void in_groups_with_strides_dilation_and_uneven_padding(void **state) {
    assert_same_bits("x = input [2,18,17,23] uniform 1 order=[0,2,3,1]\n"
                     "w = param [14,9,3,5] uniform 2\n"
                     "y = conv x w groups=2 stride=[2,3] dilation=[2,1] pads=[3,0,1,4]");
}

static void depthwise_on_rows_longer_than_a_panel(void **state) {
    assert_same_bits("x = input [2,5,331] uniform 1\n"
                     "w = param [10,1,131] uniform 2\n"
                     "y = conv x w groups=5");
}

/* With one output for each group, the windows are read where they lie, 32 terms at a time. */
static void depthwise_at_each_stride_and_width(void **state) {
    static const int widths[] = {1, 7, 16, 33, 75, 150};
    for (int stride = 1; stride <= 3; stride++) {
        for (size_t i = 0; i < COUNT_OF(widths); i++) {
            char graph[256];
            snprintf(graph, sizeof graph,
                     "x = input [2,3,11,%d] uniform 1\n"
                     "w = param [3,1,5,7] uniform 2 at {40: inf}\n"
                     "y = conv x w groups=3 stride=[%d,%d] pads=[2,3,2,3]",
                     widths[i], stride, stride);
            assert_same_bits(graph);
        }
    }
}

/* The right side is read in place, transposed, or gathered, by its strides and the left's rows. */
static void products_by_each_layout_of_the_right_side(void **state) {
    static const char *const rights[] = {
        "w = param [131,601] uniform 2",
        "v = param [601,131] uniform 2\nw = swap v depth=0",
        "v = param [131,1201] uniform 2\nw = slice v axis=1 step=2",
        "v = param [131,601] uniform 2\nw = slice v axis=1 step=-1",
    };
    static const int rows[] = {1, 2, 9};
    for (size_t i = 0; i < COUNT_OF(rights); i++) {
        for (size_t k = 0; k < COUNT_OF(rows); k++) {
            char graph[256];
            snprintf(graph, sizeof graph, "x = input [2,%d,131] uniform 1\n%s\ny = matmul x w",
                     rows[k], rights[i]);
            assert_same_bits(graph);
        }
    }
}

static void transposed_on_three_axes(void **state) {
    assert_same_bits("x = input [1,16,2,3,4] uniform 1\n"
                     "w = param [16,7,2,3,3] uniform 2\n"
                     "y = conv x w transposed=1 groups=2 stride=[1,2,3] pads=[0,1,0,1,0,2] "
                     "output_pads=[0,1,2]");
}

/* Padding is a term like any other, so an infinite weight makes a NaN of it. */
static void of_a_narrow_float_on_a_reversed_view(void **state) {
    assert_same_bits("x = input bf16[1,15,9,9] uniform 1\n"
                     "w = param bf16[7,15,3,3] uniform 2 at {0: inf}\n"
                     "r = slice x axis=3 step=-1\n"
                     "y = conv r w pads=[1,1,1,1]");
}

/* A block of integers has 256 columns. */
static void of_bytes_past_a_block_of_columns(void **state) {
    assert_same_bits("x = input u8[2,6,19,37] uniform 1\n"
                     "w = param i8[4,3,2,3] uniform 2\n"
                     "b = param i32[4] uniform 3\n"
                     "y = conv x w b groups=2 stride=[1,2] dilation=[2,1] pads=[1,0,2,1]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(past_a_block_of_rows_terms_and_columns),
        cmocka_unit_test(in_groups_with_strides_dilation_and_uneven_padding),
        cmocka_unit_test(depthwise_on_rows_longer_than_a_panel),
        cmocka_unit_test(depthwise_at_each_stride_and_width),
        cmocka_unit_test(products_by_each_layout_of_the_right_side),
        cmocka_unit_test(transposed_on_three_axes),
        cmocka_unit_test(of_a_narrow_float_on_a_reversed_view),
        cmocka_unit_test(of_bytes_past_a_block_of_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
