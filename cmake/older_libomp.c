/* Linked into programs by Clang19.cmake. clang 19 calls this function after each loop with a
 * dynamic schedule. An older libomp lacks it, and has already cleaned up when it deals the last
 * chunk. */
void __kmpc_dispatch_deinit(void *location, int thread) { // NOLINT(bugprone-reserved-identifier)
    (void)location, (void)thread;
}
