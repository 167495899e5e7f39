add_library(pomp2 SHARED events.c locks.c regions.c)
target_link_libraries(pomp2 PRIVATE pomp_sites_unload pomp)
set_target_properties(pomp2 PROPERTIES SOVERSION 1)
pomp_guest(pomp2)
