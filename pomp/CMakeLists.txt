# Plain helpers on libc alone, shared by guests and commands.
add_library(pomp_common OBJECT ctc.c kinds.c levels.c limits.c message.c settings.c text.c)
pomp_guest(pomp_common)
add_library(pomp_support STATIC $<TARGET_OBJECTS:pomp_common>)

# The exports: every POMP_ function, and the Fortran binding's pomp_..._ names.
set(POMP_VERSION_SCRIPT ${CMAKE_CURRENT_SOURCE_DIR}/exports.map CACHE INTERNAL "")

# Language bindings and tallies only call POMP functions, so every POMP library carries the same ones.
pomp_glob(binding_sources fortran/*.c)
add_library(pomp_bindings OBJECT ${binding_sources} tally.c)
pomp_guest(pomp_bindings)
pomp_add_subdirectories()

# The choice of back end. A static program cannot load a user's library.
add_library(pomp_dispatch OBJECT dispatch.c)
add_library(pomp_user_library OBJECT user_library.c)
add_library(pomp_user_library_static OBJECT user_library.c)
target_compile_definitions(pomp_user_library_static PRIVATE POMP_STATIC)
pomp_guest(pomp_dispatch)
pomp_guest(pomp_user_library)
pomp_guest(pomp_user_library_static)

add_library(pomp-null SHARED null.c $<TARGET_OBJECTS:pomp_bindings>)
target_link_libraries(pomp-null PRIVATE pomp_platform)
target_link_options(pomp-null PRIVATE LINKER:--version-script=${POMP_VERSION_SCRIPT})
set_target_properties(pomp-null PROPERTIES SOVERSION 1)
pomp_guest(pomp-null)

add_library(pomp-null-static STATIC null.c $<TARGET_OBJECTS:pomp_bindings> $<TARGET_OBJECTS:pomp_common>
                                    $<TARGET_OBJECTS:pomp_platform_objects>)
set_target_properties(pomp-null-static PROPERTIES OUTPUT_NAME pomp-null)
pomp_guest(pomp-null-static)
install(TARGETS pomp-null-static ARCHIVE DESTINATION lib)

configure_file(pomp.h ${PROJECT_BINARY_DIR}/include/pomp.h COPYONLY)
configure_file(events.def ${PROJECT_BINARY_DIR}/include/pomp/events.def COPYONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include)
