#include "oracle/sweep/run/summary.h"

#include "oracle/case/word_text.h"
#include "oracle/check/report.h"
#include "oracle/support/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define BAR "########################################"

void sweep_show_progress(const sweep_plan *plan, const sweep_progress *done, double rate) {
    static double shown_at;
    bool is_terminal = isatty(STDERR_FILENO);
    if (shown_at == 0)
        shown_at = seconds_now();
    if (seconds_now() - shown_at < (is_terminal ? 0.1 : 10))
        return;
    shown_at = seconds_now();
    double left = (double)(sweep_inputs(plan) - done->tally.inputs);
    double share = 1 - left / (double)sweep_inputs(plan);
    fprintf(stderr, "%s[%-24.*s] %3.0f%%  %s left, %" PRIu64 " differ%s", is_terminal ? "\r" : "",
            (int)(share * 24), BAR, floor(share * 100), format_duration(left / rate).text,
            sweep_differing(&done->tally), is_terminal ? "\033[K" : "\n");
}

void sweep_clear_progress(void) {
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

static void print_class(const char *name, uint64_t count, uint64_t inputs) {
    // The bar is logarithmic, or a single wrong word would not show beside the right ones.
    int length = (int)ceil(log2((double)count + 1) / log2((double)inputs + 1) * 40);
    if (count > 0)
        printf("  %-28s %14" PRIu64 "  %.*s\n", name, count, length, BAR);
}

/* For a class that is no distance. */
static const char *class_phrase(int class) {
    static const mismatch mismatches[SWEEP_CLASSES - SWEEP_DISTANCES] = {
        MISMATCH_ZERO_SIGN, MISMATCH_NAN_PAYLOAD, MISMATCH_NAN_LOST,  MISMATCH_NAN_MADE,
        MISMATCH_UNWRITTEN, MISMATCH_SATURATED,   MISMATCH_OVERFLOWED};
    return mismatch_table[mismatches[class - SWEEP_DISTANCES]].phrase;
}

static void print_histogram(const sweep_tally *tally) {
    printf("\n  %-28s %14s\n", "error", "inputs");
    print_class("none", tally->inputs - tally->declined - sweep_differing(tally), tally->inputs);
    for (int i = 0; i < SWEEP_CLASSES; i++) {
        char name[48];
        if (i >= SWEEP_DISTANCES)
            snprintf(name, sizeof name, "%s", class_phrase(i));
        else if (i < 2)
            snprintf(name, sizeof name, "%d ulp", i + 1);
        else
            snprintf(name, sizeof name, i <= 10 ? "%d to %d ulp" : "2^%d to 2^%d ulp",
                     i <= 10 ? (1 << (i - 1)) + 1 : i - 1, i <= 10 ? 1 << i : i);
        print_class(name, tally->classes[i], tally->inputs);
    }
}

static void print_misses(const sweep_plan *plan, const backend_info *tested,
                         const sweep_tally *tally) {
    bool has_partner = ls_ops[plan->op].arity == 2;
    printf("\n  %-29s%-*s%-29s%-29s%s\n", "x", has_partner ? 29 : 0, has_partner ? "y" : "", "ref",
           "got", "error");
    for (const sweep_miss *miss = tally->misses; miss < tally->misses + tally->miss_count; miss++) {
        printf("  %-29s", report_word(plan->words.type, miss->operands[0]).text);
        if (has_partner)
            printf("%-29s", report_word(plan->words.type, miss->operands[1]).text);
        printf("%-29s%-29s", report_word(miss->type, miss->wanted).text,
               report_word(miss->type, miss->got).text);
        uint64_t ulp = sweep_distance(miss);
        if (ulp > 0)
            printf("%" PRIu64 " ulp", ulp);
        else
            fputs(class_phrase(sweep_class_of(miss)), stdout);
        const char *variant = tested->variants[miss->variant % MOST_VARIANTS];
        printf("%s%s%s\n", variant[0] ? " on " : "", variant, miss->is_outside ? "" : ", allowed");
    }
}

static void print_op(const sweep_plan *plan) {
    printf("%s", ls_ops[plan->op].name);
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
        const ls_value *value = &plan->attrs.of[key];
        if (!ls_op_takes(plan->op, key))
            continue;
        printf(" %s=", ls_keys[key].name);
        if (ls_keys[key].kind == LS_KIND_TYPE)
            fputs(ls_types[value->integer].name, stdout);
        else if (ls_keys[key].kind == LS_KIND_WORD)
            fputs(word_format(value->word).text, stdout);
        else
            printf("%" PRId64, value->integer);
    }
}

static void print_words(const sweep_plan *plan) {
    word_range words = plan->words;
    word_text (*format)(ls_type, float) = words.by_value ? cell_format : cell_format_bits;
    if (words.type != LS_F32)
        printf("%s ", ls_types[words.type].name);
    printf("words %s to %s", format(words.type, word_at(words, words.first)).text,
           format(words.type, word_at(words, words.first + words.count - 1)).text);
    if (sweeps_all_pairs(plan))
        printf(", each with every word on its right");
    if (plan->partner_count > 0)
        printf(", on each side of %zu partner%s", plan->partner_count,
               plan->partner_count > 1 ? "s" : "");
}

void sweep_print_summary(const sweep_plan *plan, const backend_info *tested,
                         const sweep_progress *done) {
    const sweep_tally *tally = &done->tally;
    print_op(plan);
    printf(" on %s", tested->name);
    for (int i = 0; tested->variants[i][0]; i++)
        printf("%s%s%s", i == 0 ? " (" : ", ", tested->variants[i],
               tested->variants[i + 1][0] ? "" : ")");
    fputs(", ", stdout);
    print_words(plan);
    printf("\n%" PRIu64 " inputs in %s: %" PRIu64 " differ", tally->inputs,
           format_duration(done->seconds).text, sweep_differing(tally));
    bool has_infinite_error =
        tally->classes[SWEEP_INFINITY_LOST] + tally->classes[SWEEP_INFINITY_MADE] > 0;
    if (tally->most_ulp > 0 || tally->miss_count == 0)
        printf("; the largest %serror is %" PRIu64 " ulp", has_infinite_error ? "finite " : "",
               tally->most_ulp);
    putchar('\n');
    if (plan->order.contract_name)
        printf("%" PRIu64 " are outside the contract\n", tally->outside);
    if (tally->declined > 0)
        printf("%" PRIu64 " are declined, and so not judged\n", tally->declined);
    print_histogram(tally);
    if (tally->miss_count > 0)
        print_misses(plan, tested, tally);
}
