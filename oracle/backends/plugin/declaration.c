#include "oracle/backends/plugin/declaration.h"

#include "oracle/case/template.h"
#include "oracle/support/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 48,
    MOST_ALIGNMENT = 64,
    MOST_SLACK = 1024,
    MOST_STRUCTURE_BYTES = 4096,
    MOST_ENTRIES = 1 << 16,
    KNOWN_TAKES = 2 * LS_TAKES_FP_MODES - 1,
    KNOWN_EXCLUDES = 2 * LS_NO_SUBNORMALS - 1,
};

_Static_assert(sizeof((ls_plugin_op_v2){0}.parent_types) / sizeof(unsigned) ==
                   LS_MOST_EXPANDED_PARENTS,
               "a plugin can give each parent of a composite its types");

#define NEEDS_NEWER "which this Lockstep does not know; the plugin needs a newer one"

static unsigned settings_for(unsigned takes) {
    return 1U << SETTING_OFFSET | 1U << SETTING_RUNS |
           (takes & LS_TAKES_STRIDES ? 1U << SETTING_LAYOUT : 0) |
           (takes & LS_TAKES_IN_PLACE ? 1U << SETTING_INPLACE : 0) |
           (takes & LS_TAKES_THREADS ? 1U << SETTING_THREADS : 0) |
           (takes & LS_TAKES_FP_MODES ? 1U << SETTING_FPMODE : 0);
}

static bool have_types_in_common(const plugin_entry *a, const plugin_entry *b) {
    bool overlap = result_types_of(&a->of, a->op) & result_types_of(&b->of, b->op);
    for (int i = 0; i == 0 || i < ls_ops[a->op].arity; i++)
        overlap &= (parent_types_of(&a->of, a->op, (size_t)i) &
                    parent_types_of(&b->of, b->op, (size_t)i)) != 0;
    return overlap;
}

/* The generator works from one declaration for each op, which must cover all the op's entries. */
static op_support union_of(ls_op op, const op_support *a, const op_support *b) {
    op_support both = {a->takes | b->takes, a->ranks && b->ranks ? a->ranks | b->ranks : 0,
                       a->axes && b->axes ? a->axes | b->axes : 0,
                       parent_types_of(a, op, SIZE_MAX) | parent_types_of(b, op, SIZE_MAX)};
    for (size_t i = 0; i < LS_MOST_EXPANDED_PARENTS; i++)
        if (a->parent_types[i] || b->parent_types[i])
            both.parent_types[i] = parent_types_of(a, op, i) | parent_types_of(b, op, i);
    if (a->result_types || b->result_types)
        both.result_types = result_types_of(a, op) | result_types_of(b, op);
    both.without = a->without & b->without;
    return both;
}

static bool check_entry(const plugin_backend *made, const plugin_entry *entry, case_error *error) {
    const char *name = ls_ops[entry->op].name;
    for (const plugin_entry *other = made->entries; other < entry; other++)
        if (other->op == entry->op && have_types_in_common(other, entry))
            return case_fail(error, CASE_SYNTAX, "it declares %s twice for the same types", name);
    if (!entry->kernel == !made->plugin.run)
        return case_fail(error, CASE_SYNTAX, "%s must have either a kernel or the plugin's `run`",
                         name);
    if (entry->op == LS_OP_GRADIENT && (entry->kernel || made->plugin.op_count == 1))
        return case_fail(error, CASE_SYNTAX,
                         "gradient needs the plugin's `run`, and the ops that it is to be about");
    size_t indices = ls_ops[entry->op].index_parent;
    if (indices > 0 && entry->of.parent_types[indices] & ~LS_INDEX_TYPES)
        return case_fail(error, CASE_SYNTAX, "the indices of %s can only be i32 or i64", name);
    ls_type_set types = parent_types_of(&entry->of, entry->op, ls_op_typed_parent(entry->op));
    FOR_EACH_TYPE (type)
        if (ls_types_have(types, type) && ls_op_takes_type(entry->op, type))
            return true;
    return case_fail(error, CASE_SYNTAX, "it declares %s for %s, which that op does not take", name,
                     ls_types[__builtin_ctz(types)].name);
}

/* An op whose entries do not all fit is left with their union. */
static void list_overloads(plugin_backend *made) {
    support *declared = &made->declared;
    FOR_OPS_IN (op, declared->ops) {
        size_t end = declared->overload_count;
        for (size_t i = 0; i < made->plugin.op_count; i++)
            if (made->entries[i].op == op && end++ < MOST_OVERLOADS)
                declared->overloads[end - 1] = (overload){op, made->entries[i].of};
        if (end > declared->overload_count + 1 && end <= MOST_OVERLOADS)
            declared->overload_count = end;
    }
}

static bool declare_ops(plugin_backend *made, case_error *error) {
    support *declared = &made->declared;
    unsigned any_takes = 0;
    made->takes = ~0U;
    for (size_t i = 0; i < made->plugin.op_count; i++) {
        const plugin_entry *entry = &made->entries[i];
        ls_op op = entry->op;
        if (!check_entry(made, entry, error))
            return false;
        declared->of[op] =
            ops_have(declared->ops, op) ? union_of(op, &declared->of[op], &entry->of) : entry->of;
        ops_add(&declared->ops, op);
        any_takes |= entry->of.takes;
        made->takes &= entry->of.takes;
    }
    list_overloads(made);
    declared->has_kernels = !made->plugin.run;
    // Each kernel gets its own layout and its own aliasing, but the caller's mode is one for all.
    unsigned per_kernel = declared->has_kernels ? any_takes & ~(unsigned)LS_TAKES_FP_MODES : 0;
    declared->settings = settings_for(made->takes | per_kernel);
    return true;
}

static bool declare_graph(support *declared, const char *text, case_error *error) {
    if (strlen(text) >= sizeof declared->template_text)
        return case_fail(error, CASE_LIMIT, "its only_graph is over %d bytes", TEMPLATE_BYTES - 1);
    test_case *pattern = template_read(text, strlen(text), error);
    case_free(pattern);
    memcpy(declared->template_text, text, strlen(text));
    return pattern || case_error_blame(error, "its only_graph");
}

static bool declare(plugin_backend *made, case_error *error) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    const ls_plugin_v2 *plugin = &made->plugin;
    support *declared = &made->declared;
    size_t length = plugin->name ? strspn(plugin->name, letters) : 0;
    if (length == 0 || length > LONGEST_NAME || plugin->name[length])
        return case_fail(error, CASE_SYNTAX, "its name must be 1 to %d letters, digits, `_` or `-`",
                         LONGEST_NAME);
    if (plugin->alignment > MOST_ALIGNMENT || (plugin->alignment & (plugin->alignment - 1)))
        return case_fail(error, CASE_SYNTAX, "its alignment must be a power of two up to %d",
                         MOST_ALIGNMENT);
    if (!islessequal(plugin->least, plugin->most))
        return case_fail(error, CASE_SYNTAX, "its `least` is above its `most`");
    if (plugin->slack > MOST_SLACK)
        return case_fail(error, CASE_SYNTAX, "its slack is over %d bytes", MOST_SLACK);
    if (plugin->alignment > 0)
        declared->alignment = (int)plugin->alignment;
    declared->slack = (int)plugin->slack;
    if (plugin->least != 0 || plugin->most != 0) {
        declared->least = plugin->least;
        declared->most = plugin->most;
    }
    declared->excludes = plugin->excludes;
    return declare_ops(made, error) &&
           (!plugin->only_graph || declare_graph(declared, plugin->only_graph, error));
}

static plugin_backend *start_backend(const ls_plugin_v2 *plugin, const void *ops,
                                     case_error *error) {
    if (!ops || plugin->op_count == 0 || plugin->op_count > MOST_ENTRIES) {
        case_error_set(error, CASE_SYNTAX, "%s",
                       ops && plugin->op_count ? "its op_count is too large" : "it declares no op");
        return NULL;
    }
    plugin_backend *made =
        required(calloc(1, sizeof *made + plugin->op_count * sizeof(plugin_entry)));
    made->declared = support_start();
    made->plugin = *plugin;
    made->plugin.ops = NULL;
    return made;
}

static plugin_backend *finish_backend(plugin_backend *made, bool has_entries, case_error *error) {
    if (has_entries && declare(made, error))
        return made;
    free(made);
    return NULL;
}

static bool check_op(ls_op op, size_t index, case_error *error) {
    return (ls_op_exists(op) && !ls_op_is_source(op)) ||
           case_fail(error, CASE_SYNTAX, "entry %zu of its ops is no op that has parents", index);
}

static bool read_entry_v1(plugin_entry *entry, const ls_plugin_op *given, size_t index,
                          case_error *error) {
    if (!check_op(given->op, index, error))
        return false;
    *entry = (plugin_entry){given->op, given->kernel, {given->takes, given->ranks, given->axes}};
    ls_typing typing = ls_ops[given->op].typing;
    if (ls_ops[given->op].mask_parent > 0)
        entry->of.parent_types[ls_ops[given->op].mask_parent] = LS_ONLY(LS_F32);
    if (typing == LS_TYPING_COMPARED || typing == LS_TYPING_SELECTED ||
        typing == LS_TYPING_LOCATED || ls_ops[given->op].index_parent > 0 ||
        ls_op_takes(given->op, LS_KEY_BLOCK))
        return case_fail(error, CASE_SYNTAX,
                         "%s has a tensor that is not f32, and so needs lockstep_plugin_v2",
                         ls_ops[given->op].name);
    return true;
}

plugin_backend *read_declaration_v1(const ls_plugin *given, case_error *error) {
    ls_plugin_v2 plugin = {.name = given->name,
                           .version = given->version,
                           .op_count = given->op_count,
                           .alignment = given->alignment,
                           .least = given->least,
                           .most = given->most,
                           .excludes = given->excludes,
                           .prepare = given->prepare,
                           .run = given->run,
                           .release = given->release,
                           .only_graph = given->only_graph};
    plugin_backend *made = start_backend(&plugin, given->ops, error);
    bool is_read = made != NULL;
    for (size_t i = 0; is_read && i < plugin.op_count; i++)
        is_read = read_entry_v1(&made->entries[i], &given->ops[i], i, error);
    return finish_backend(made, is_read, error);
}

static bool check_size(const char *field, size_t size, size_t least, case_error *error) {
    return (size >= least && size <= MOST_STRUCTURE_BYTES && size % sizeof(void *) == 0) ||
           case_fail(error, CASE_SYNTAX,
                     "its `%s` is %zu, which no such structure has; start it with LS_PLUGIN_SIZES",
                     field, size);
}

/* Copies a structure of another release into a zeroed one of ours. A field that we lack may be
 * ignored only while it is 0. */
static bool copy_structure(void *ours, size_t our_size, const void *theirs, size_t their_size,
                           const char *name, case_error *error) {
    memcpy(ours, theirs, our_size < their_size ? our_size : their_size);
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i])
            return case_fail(error, CASE_SYNTAX, "it sets a field at byte %zu of %s, " NEEDS_NEWER,
                             i, name);
    return true;
}

static bool read_entry_v2(plugin_entry *entry, const ls_plugin_v2 *plugin, size_t index,
                          case_error *error) {
    ls_plugin_op_v2 given = {0};
    if (!copy_structure(&given, sizeof given, (const char *)plugin->ops + index * plugin->op_size,
                        plugin->op_size, "ls_plugin_op_v2", error) ||
        !check_op(given.op, index, error))
        return false;
    const char *name = ls_ops[given.op].name;
    *entry = (plugin_entry){
        given.op,
        given.kernel,
        {given.takes, given.ranks, given.axes, given.types, .result_types = given.result_types}};
    entry->of.without = given.without;
    if (given.without >> LS_KEY_TOTAL)
        return case_fail(error, CASE_SYNTAX, "%s has a key in `without`, " NEEDS_NEWER, name);
    if (given.without & ~ls_ops[given.op].optional)
        return case_fail(error, CASE_SYNTAX,
                         "%s is `without` %s, which is no optional attribute of it", name,
                         ls_keys[__builtin_ctzll(given.without & ~ls_ops[given.op].optional)].name);
    ls_type_set named = given.types | given.result_types;
    // An op with any number of parents gives them all one type.
    int optional = ls_ops[given.op].optional_parents;
    int parents = optional == LS_ANY_NUMBER ? 0 : ls_ops[given.op].arity + optional;
    for (int i = 0; i < (int)(sizeof given.parent_types / sizeof *given.parent_types); i++) {
        named |= given.parent_types[i];
        if (i < parents)
            entry->of.parent_types[i] = given.parent_types[i];
        else if (given.parent_types[i])
            return case_fail(error, CASE_SYNTAX, "%s has no use for parent_types[%d]", name, i);
    }
    if (named & ~LS_ALL_TYPES || given.takes & ~(unsigned)KNOWN_TAKES)
        return case_fail(error, CASE_SYNTAX, "%s has a %s, " NEEDS_NEWER, name,
                         named & ~LS_ALL_TYPES ? "type" : "flag in `takes`");
    return true;
}

plugin_backend *read_declaration_v2(const ls_plugin_v2 *given, case_error *error) {
    ls_plugin_v2 plugin = {0};
    size_t size;
    memcpy(&size, given, sizeof size);
    if (!check_size("size", size, offsetof(ls_plugin_v2, alignment), error) ||
        !copy_structure(&plugin, sizeof plugin, given, size, "ls_plugin_v2", error) ||
        !check_size("op_size", plugin.op_size, offsetof(ls_plugin_op_v2, takes), error))
        return NULL;
    if (plugin.excludes & ~(unsigned)KNOWN_EXCLUDES) {
        case_error_set(error, CASE_SYNTAX, "it has a flag in `excludes`, " NEEDS_NEWER);
        return NULL;
    }
    plugin_backend *made = start_backend(&plugin, plugin.ops, error);
    bool is_read = made != NULL;
    for (size_t i = 0; is_read && i < plugin.op_count; i++)
        is_read = read_entry_v2(&made->entries[i], &plugin, i, error);
    return finish_backend(made, is_read, error);
}

static const char *lack_of(op_support of, const ls_graph *graph, const ls_node *node) {
    return op_support_lacks(of, node->op, &node->attrs, &node->shape, node->parents.length,
                            ls_operand_shape, &(ls_node_in_graph){graph, node});
}

const char *find_entry(const plugin_backend *owner, const ls_graph *graph, const ls_node *node,
                       const plugin_entry **found) {
    if (!ops_have(owner->declared.ops, node->op))
        return "that op";
    for (size_t i = 0; i < owner->plugin.op_count; i++) {
        *found = &owner->entries[i];
        if ((*found)->op == node->op && !lack_of((*found)->of, graph, node))
            return NULL;
    }
    const char *lack = lack_of(owner->declared.of[node->op], graph, node);
    return lack ? lack : "that mix of types and shapes";
}
