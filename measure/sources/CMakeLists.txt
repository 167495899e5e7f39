# What dpomp preloads: this library, and those that pomp_preload() adds.
add_library(pomp-dpomp SHARED)
target_link_libraries(pomp-dpomp PRIVATE pomp_sites_unload pomp)
target_link_options(pomp-dpomp PRIVATE LINKER:-z,noseparate-code) # two mappings fewer at each start
pomp_guest(pomp-dpomp)

# Makes dpomp bring a target into the process. An object library becomes part of libpomp-dpomp.so, which is the
# quicker to start; a shared library is preloaded after it.
function(pomp_preload target)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL OBJECT_LIBRARY)
    target_link_libraries(pomp-dpomp PRIVATE ${target})
  else()
    set_property(TARGET pomp-dpomp APPEND PROPERTY POMP_PRELOADS $<TARGET_FILE_NAME:${target}>)
  endif()
endfunction()

pomp_add_subdirectories()
