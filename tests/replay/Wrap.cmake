# Sends a program's allocations through the wrappers of main.c.
function(wrap_allocators program)
  foreach(allocator malloc calloc realloc aligned_alloc ls_arena_new ls_arena_grow ls_arena_copy)
    target_link_options(${program} PRIVATE LINKER:--wrap=${allocator})
  endforeach()
endfunction()
