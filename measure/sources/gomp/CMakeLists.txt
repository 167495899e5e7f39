add_library(pomp_gomp OBJECT loops.c regions.c sync.c tasks.c worksharing.c)
pomp_guest(pomp_gomp)
pomp_preload(pomp_gomp)
target_link_options(pomp-dpomp PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
