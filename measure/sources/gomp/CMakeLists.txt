add_library(pomp_gomp OBJECT loops.c regions.c sync.c tasks.c worksharing.c)
# OMPT learns the caller of a runtime that we only pass through to, provided that the wrapper leaves by a tail call.
target_compile_options(pomp_gomp PRIVATE -O2)
pomp_guest(pomp_gomp)
pomp_preload(pomp_gomp)
target_link_options(pomp-dpomp PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
