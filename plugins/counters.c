/* Compiled into each build of a plugin that has coverage, with LS_SECTION defined. The engines find
 * its counters by themselves, but Lockstep must know them too, to clear and to count them. */
#define JOIN(a, b) a##b
#define SECTION(bound, name) JOIN(bound, name)

#ifdef __cplusplus
extern "C" {
#endif

extern char SECTION(__start___sancov_, LS_SECTION)[] __attribute__((visibility("hidden")));
extern char SECTION(__stop___sancov_, LS_SECTION)[] __attribute__((visibility("hidden")));

extern __attribute__((visibility("default"))) void *const lockstep_plugin_counters[2];
void *const lockstep_plugin_counters[2] = {SECTION(__start___sancov_, LS_SECTION),
                                           SECTION(__stop___sancov_, LS_SECTION)};

#ifdef __cplusplus
}
#endif
