# The preprocessor cannot change letter case, so Fortran's names are made here.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS routines.def)
file(STRINGS routines.def rows REGEX "^MPI_ROUTINE")
set(names "")
foreach(row IN LISTS rows)
  string(REGEX MATCH "\\(([A-Za-z_]+)," column "${row}")
  string(TOLOWER ${CMAKE_MATCH_1} lower)
  string(APPEND names "MPI_SPELLINGS(STUB, ${CMAKE_MATCH_1}, ${lower})\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/measure/sources/mpi/names.def CONTENT "${names}")

pomp_glob(core_sources *.c)
add_library(pomp_mpi_core OBJECT ${core_sources})
pomp_guest(pomp_mpi_core)

# The interposer, which MPI programs from pomp-cc load before their MPI, and which dpomp preloads into ranks.
add_library(pomp-mpi SHARED interposer/exports.c)
target_link_libraries(pomp-mpi PRIVATE pomp_mpi_core pomp_sites_unload pomp)
target_link_options(pomp-mpi PRIVATE LINKER:-z,now)
pomp_guest(pomp-mpi)

add_library(pomp_mpi_launchers OBJECT interposer/launchers.c)
pomp_guest(pomp_mpi_launchers)
pomp_preload(pomp_mpi_launchers)

add_library(pomp-mpi-stand-in SHARED interposer/stand_in.c)
set_target_properties(pomp-mpi-stand-in PROPERTIES NO_SONAME ON)
target_link_options(pomp-mpi-stand-in PRIVATE LINKER:-soname,libpomp-mpi.so)
pomp_guest(pomp-mpi-stand-in)

# The archive for --wrap. Its code is one member with one global name, so that no other can clash with a program's.
add_library(pomp_mpi_linked OBJECT linked/symbols.c)
pomp_guest(pomp_mpi_linked)
set(objects $<TARGET_OBJECTS:pomp_mpi_core> $<TARGET_OBJECTS:pomp_mpi_linked>)
add_custom_command(
  OUTPUT core.o
  COMMAND ${CMAKE_LINKER} -r -o core.o ${objects} $<TARGET_FILE:pomp_sites> $<TARGET_FILE:pomp_support>
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=pomp_mpi_entry core.o
  DEPENDS pomp_mpi_core pomp_mpi_linked pomp_sites pomp_support ${objects}
  COMMAND_EXPAND_LISTS)
add_library(pomp-mpi-wrap STATIC linked/stubs.c core.o)
pomp_guest(pomp-mpi-wrap)
install(TARGETS pomp-mpi-wrap ARCHIVE DESTINATION lib)
