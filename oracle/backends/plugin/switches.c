#include "oracle/backends/plugin/switches.h"

#include "oracle/backends/plugin/load.h"
#include "oracle/support/status.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct plugin_switches {
    switch_table table;
    const ls_plugin_switch *declared;
} plugin_switches;

static void switch_off(const backend *self, const switch_set *off) {
    const plugin_switches *switches = (const plugin_switches *)self->switches;
    for (int i = 0; i < switches->table.count; i++)
        *switches->declared[i].is_off = off->has[i];
}

static bool read_switch(const ls_plugin_switch *declared, switch_table *table, case_error *error) {
    if (table->count == MOST_SWITCHES)
        return case_fail(error, CASE_LIMIT, "it may have at most %d switches", MOST_SWITCHES);
    if (!declared->is_off)
        return case_fail(error, CASE_SYNTAX, "its switch `%s` has no `is_off`", declared->name);
    runtime_switch *made = &table->items[table->count++];
    made->stage = NO_SWITCH;
    const char *how = declared->how ? declared->how : "";
    if ((size_t)snprintf(made->name, sizeof made->name, "%s", declared->name) < sizeof made->name &&
        (size_t)snprintf(made->how, sizeof made->how, "%s", how) < sizeof made->how)
        return true;
    return case_fail(error, CASE_LIMIT,
                     "its switch `%s` has a name over %zu bytes or a `how` over %zu", made->name,
                     sizeof made->name - 1, sizeof made->how - 1);
}

bool plugin_add_switches(backend *made, case_error *error) {
    const ls_plugin_switch *(*list)(void);
    *(void **)&list = plugin_symbol("lockstep_plugin_switches");
    const ls_plugin_switch *declared = list ? list() : NULL;
    if (!declared)
        return true;
    plugin_switches *switches = required(calloc(1, sizeof *switches));
    switches->declared = declared;
    made->switches = &switches->table;
    made->switch_off = switch_off;
    for (; declared->name; declared++)
        if (!read_switch(declared, &switches->table, error))
            return false;
    return true;
}
