pomp_glob(core_sources *.c)
add_library(pomp_blas_core OBJECT ${core_sources})
pomp_guest(pomp_blas_core)

# The interposer, which dpomp preloads and which programs from pomp-cc load before their BLAS.
add_library(pomp-blas SHARED interposer/bindings.c interposer/exports.c interposer/lookup.c interposer/thunks.c)
target_link_libraries(pomp-blas PRIVATE pomp_blas_core pomp_sites_unload pomp)
target_link_options(pomp-blas PRIVATE LINKER:-z,now)
pomp_guest(pomp-blas)
pomp_preload(pomp-blas)

add_library(pomp-blas-stand-in SHARED interposer/stand_in.c)
set_target_properties(pomp-blas-stand-in PROPERTIES NO_SONAME ON)
target_link_options(pomp-blas-stand-in PRIVATE LINKER:-soname,libpomp-blas.so)
pomp_guest(pomp-blas-stand-in)

# The archive for --wrap. Its code is one member with two global names, so that no other can clash with a program's.
add_library(pomp_blas_linked OBJECT linked/symbols.c)
pomp_guest(pomp_blas_linked)
set(objects $<TARGET_OBJECTS:pomp_blas_core> $<TARGET_OBJECTS:pomp_blas_linked>)
add_custom_command(
  OUTPUT core.o
  COMMAND ${CMAKE_LINKER} -r -o core.o ${objects} $<TARGET_FILE:pomp_sites> $<TARGET_FILE:pomp_support>
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=pomp_blas_entry --keep-global-symbol=POMP_Blas_open core.o
  DEPENDS pomp_blas_core pomp_blas_linked pomp_sites pomp_support ${objects}
  COMMAND_EXPAND_LISTS)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS routines.def)
file(STRINGS routines.def rows REGEX "^BLAS_ROUTINE")
set(members "")
foreach(row IN LISTS rows)
  string(REGEX MATCH "\\(([a-z0-9]+), *([SDCZ]+), *([A-Za-z]+)," columns "${row}")
  set(stem ${CMAKE_MATCH_1})
  set(member stubs/${stem}_${CMAKE_MATCH_2}.c)
  set(c_prefix ${CMAKE_MATCH_3})
  string(REGEX MATCHALL "." precisions ${CMAKE_MATCH_2})
  set(content "#include \"measure/sources/blas/linked/stubs.h\"\n")
  foreach(precision IN LISTS precisions)
    string(TOLOWER ${precision}${stem} name)
    string(TOUPPER ${name} capitals)
    string(APPEND content "WRAP_ROUTINE(${name}, ${capitals}, ${c_prefix})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${member} CONTENT "${content}")
  list(APPEND members ${CMAKE_CURRENT_BINARY_DIR}/${member})
endforeach()
add_library(pomp-blas-wrap STATIC ${members} core.o)
pomp_guest(pomp-blas-wrap)
install(TARGETS pomp-blas-wrap ARCHIVE DESTINATION lib)
