/* The properties of the reference's loop and of the fast runtime's plans and splits. */
#include "tests/support/support.h"

#include "fuzz/generate/shapes.h"
#include "lib/fast/build.h"
#include "lib/fast/plan.h"
#include "lib/ref/cell.h"
#include "lib/ref/loop.h"
#include "lib/ref/scalar.h"
#include "lib/tensor/storage.h"
#include "oracle/case/expect.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Two operands that broadcast, and an output of their joint shape. */
typedef struct scene {
    ls_op op;
    ls_attrs attrs;
    ls_tensor *left, *right, *out;
} scene;

static scene random_scene(dice *d) {
    scene s;
    s.op = random_binary_op(d, &s.attrs);
    ls_shape whole = nonempty_shape(d, 200);
    ls_shape left = narrowed_shape(d, &whole, 200);
    ls_shape right = narrowed_shape(d, &whole, 200);
    s.left = random_tensor(d, &left);
    s.right = random_tensor(d, &right);
    ls_tensor *joint = apply(LS_OP_ADD, NULL, s.left, s.right, NULL);
    s.out = random_tensor(d, &joint->shape);
    ls_tensor_free(joint);
    return s;
}

static ls_ref_state state_of(const scene *s) {
    return (ls_ref_state){s->op, &s->attrs, {s->left, s->right}, s->out};
}

static void end_scene(scene *s) {
    ls_tensor_free(s->left);
    ls_tensor_free(s->right);
    ls_tensor_free(s->out);
}

/* The cell of `from` under position `p` of `to`, by neither runtime's indexing. */
static int64_t walked(const ls_shape *from, const ls_shape *to, int64_t p) {
    int64_t index = 0;
    int64_t stride = 1;
    for (int back = 1; back <= from->rank; back++) {
        int64_t extent = from->extents[from->rank - back];
        index += p % to->extents[to->rank - back] % extent * stride;
        p /= to->extents[to->rank - back];
        stride *= extent;
    }
    return index;
}

static float meaning(const scene *s, int64_t p) {
    return ls_ref_scalar(s->op, &s->attrs,
                         s->left->cells[walked(&s->left->shape, &s->out->shape, p)],
                         s->right->cells[walked(&s->right->shape, &s->out->shape, p)]);
}

static void step_meaning(void **state) {
    FOR_SEEDS(d, 1000) {
        scene s = random_scene(&d);
        ls_tensor *wanted = apply(LS_OP_DETACH, NULL, s.out, NULL, NULL);
        int64_t p = random_between(&d, 0, s.out->count - 1);
        wanted->cells[p] = meaning(&s, p);
        ls_ref_state at = state_of(&s);
        assert_int_equal(ls_ref_step(&at, p, NULL), LS_OK);
        assert_int_not_equal(ls_ref_step(&at, s.out->count, NULL), LS_OK);
        assert_same_tensor(s.out, wanted);
        ls_tensor_free(wanted);
        end_scene(&s);
    }
}

static void prefix_invariant(void **state) {
    FOR_SEEDS(d, 500) {
        scene s = random_scene(&d);
        ls_tensor *wanted = apply(LS_OP_DETACH, NULL, s.out, NULL, NULL);
        int64_t k = random_between(&d, 0, s.out->count);
        for (int64_t p = 0; p < k; p++)
            wanted->cells[p] = meaning(&s, p);
        ls_ref_state at = state_of(&s);
        assert_int_equal(ls_ref_loop(&at, k, NULL), LS_OK);
        assert_same_tensor(s.out, wanted);
        ls_tensor_free(wanted);
        end_scene(&s);
    }
}

static void same_source(void **state) {
    FOR_SEEDS(d, 500) {
        scene s = random_scene(&d);
        uint64_t left = digest_cells(s.left->cells, s.left->count);
        uint64_t right = digest_cells(s.right->cells, s.right->count);
        ls_ref_state at = state_of(&s);
        assert_int_equal(ls_ref_loop(&at, s.out->count, NULL), LS_OK);
        ls_tensor_free(apply(s.op, &s.attrs, s.left, s.right, NULL));
        assert_int_equal(digest_cells(s.left->cells, s.left->count), left);
        assert_int_equal(digest_cells(s.right->cells, s.right->count), right);
        end_scene(&s);
    }
}

static ls_view stretched(const ls_tensor *operand, const ls_shape *shape) {
    ls_view view = ls_view_of(operand);
    return ls_view_broadcast(&view, shape);
}

/* Also the converse, so that no operand is walked that need not be. */
static void slot_soundness(void **state) {
    int seen[LS_SLOTS][LS_SLOTS] = {{0}};
    FOR_SEEDS(d, 2000) {
        ls_shape whole = nonempty_shape(&d, 200);
        ls_view views[LS_SIDES] = {ls_view_dense(&whole)};
        ls_slot wanted[LS_SIDES];
        for (ls_side side = LS_LEFT; side <= LS_RIGHT; side++) {
            ls_shape shape = narrowed_shape(&d, &whole, 200);
            ls_tensor operand = ls_tensor_over(&shape, NULL);
            views[side] = stretched(&operand, &whole);
            bool own = true;
            bool first = true;
            for (int64_t p = 0; p < ls_shape_count(&whole); p++) {
                own &= walked(&shape, &whole, p) == p;
                first &= walked(&shape, &whole, p) == 0;
            }
            wanted[side] = first ? LS_SLOT_FIRST : LS_SLOT_WALKED;
            if (own)
                wanted[side] = LS_SLOT_OWN;
        }
        ls_plan plan = ls_plan_for(&views[LS_OUT], &views[LS_LEFT], &views[LS_RIGHT]);
        assert_int_equal(plan.slots[LS_LEFT], wanted[LS_LEFT]);
        assert_int_equal(plan.slots[LS_RIGHT], wanted[LS_RIGHT]);
        seen[wanted[LS_LEFT]][wanted[LS_RIGHT]]++;
    }
    for (int pair = 0; pair < LS_SLOTS * LS_SLOTS; pair++)
        assert_true(seen[pair / LS_SLOTS][pair % LS_SLOTS] > 0);
}

typedef struct census {
    atomic_int *visits;
    atomic_int *misshapen;
    int64_t count, grain;
} census;

static void count_leaf(const void *job, int64_t first, int64_t length) {
    const census *c = job;
    *c->misshapen += first % c->grain != 0 || (length != c->grain && first + length != c->count);
    for (int64_t i = first; i < first + length; i++)
        c->visits[i]++;
}

static void balanced_build(void **state) {
    FOR_SEEDS(d, 200) {
        atomic_int misshapen = 0;
        int64_t count = random_between(&d, 1, 500);
        ls_machine machine = {(int)random_between(&d, 1, 6), random_between(&d, 1, 70), NULL};
        census c = {present(calloc((size_t)count, sizeof(atomic_int))), &misshapen, count,
                    machine.grain};
        ls_build(count, &machine, count_leaf, &c);
        for (int64_t i = 0; i < count; i++)
            assert_int_equal(c.visits[i], 1);
        assert_int_equal(misshapen, 0);
        free(c.visits);
    }
    FOR_SEEDS(d, 2000) {
        int threads = (int)random_between(&d, 1, LS_MAX_THREADS);
        int64_t leaves = random_between(&d, threads, chance(&d, 50) ? 5000 : LS_MAX_CELLS);
        ls_subtree tree = {0, leaves, 0, threads};
        int depth = 0;
        for (; tree.threads > 1; depth++) {
            ls_subtree left;
            ls_subtree right;
            ls_fork(tree, &left, &right);
            assert_int_equal(left.leaves + right.leaves, tree.leaves);
            assert_int_equal(left.first_leaf + left.leaves, right.first_leaf);
            tree = chance(&d, 50) ? left : right;
        }
        assert_true(1 << depth < 2 * threads);
        assert_in_range(tree.leaves, leaves / threads, leaves / threads + 1);
    }
}

static void split_independence(void **state) {
    FOR_SEEDS(d, 300) {
        scene s = random_scene(&d);
        for (int64_t p = 0; p < s.out->count; p++)
            s.out->cells[p] = meaning(&s, p);
        for (ls_isa isa = LS_ISA_BEST; isa <= LS_ISA_AVX512; isa++) {
            if (!ls_isa_supported(isa))
                continue;
            ls_schedule split = {(int)random_between(&d, 1, 4), isa, random_between(&d, 1, 70)};
            ls_tensor *got = apply(s.op, &s.attrs, s.left, s.right, &split);
            assert_same_tensor(got, s.out);
            assert_true(ls_storage_padding_is_clean(got->cells, got->count));
            ls_tensor_free(got);
        }
        end_scene(&s);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(step_meaning),   cmocka_unit_test(prefix_invariant),
        cmocka_unit_test(same_source),    cmocka_unit_test(slot_soundness),
        cmocka_unit_test(balanced_build), cmocka_unit_test(split_independence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
