#include "fuzz/generate/settings.h"

#include "fuzz/generate/shapes.h"

enum {
    /* The grain cuts the budget's largest tensor into at most this many leaves. */
    MOST_LEAVES = 400,
};

static int64_t least_grain(const draft *d) {
    return 1 + d->tensor_cells / MOST_LEAVES;
}

/* Draws a grain that mostly cuts some node of this case into a few leaves. */
static int64_t random_grain(draft *d) {
    int64_t cells = ls_shape_count(&d->shapes[random_index(d->dice, d->c->node_count)]);
    int64_t grain = chance(d->dice, 50)
                        ? cells / random_between(d->dice, 1, 6) + random_between(d->dice, -1, 1)
                        : random_extent(d->dice, cells + 1);
    return grain < least_grain(d) ? least_grain(d) : grain;
}

/* Small cases mostly get one thread, since waking threads costs more than the rest of the case. */
static int64_t random_threads(draft *d) {
    bool large = d->tensor_cells > 1000;
    if (!chance(d->dice, large ? 60 : d->profile->setup_percent / 2))
        return 1;
    return random_between(d->dice, 2, chance(d->dice, 95) ? 4 : DRAFT_MOST_THREADS);
}

void draw_setting(draft *d, setting key) {
    const setting_info *info = &setting_table[key];
    int64_t *value = &d->c->settings[key];
    *value = info->unset;
    if (key == SETTING_THREADS) {
        *value = random_threads(d);
    } else if (key == SETTING_GRAIN) {
        if (chance(d->dice,
                   d->c->settings[SETTING_THREADS] > 1 && d->tensor_cells < 1 << 15 ? 100 : 45))
            *value = random_grain(d);
    } else if (key == SETTING_RUNS) {
        if (d->profile->large_work > 0)
            return;
        if (chance(d->dice, d->profile->setup_percent / 3))
            *value = random_between(d->dice, 2, DRAFT_MOST_RUNS);
    } else if (key < FIRST_SPELLING_SETTING && chance(d->dice, d->profile->setup_percent)) {
        *value = random_between(d->dice, info->least + 1, info->most);
    }
}

void inherit_setting(draft *d, setting key, int64_t value) {
    bool slow = false;
    if (key == SETTING_THREADS)
        slow = value < 1 || value > DRAFT_MOST_THREADS || (value > 1 && chance(d->dice, 50));
    else if (key == SETTING_GRAIN)
        slow = value > 0 && value < least_grain(d);
    else if (key == SETTING_RUNS)
        slow = value > DRAFT_MOST_RUNS || (value > 1 && chance(d->dice, 50));
    if (slow)
        draw_setting(d, key);
    else
        d->c->settings[key] = value;
}
