cmake_minimum_required(VERSION 3.20)
project(POMP VERSION 0.1.0 DESCRIPTION "An OpenMP profiler that says what to fix" LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Kind of build" FORCE)
endif()
option(POMP_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${POMP_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE POMP_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

# The build tree has the layout of an installation, so programs find their parts the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0)

# Sets VARIABLE to the files that match the patterns, so that a new file needs no edit to a list.
macro(pomp_glob variable)
  file(GLOB ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# Adds each folder below the current one that has a CMakeLists.txt.
function(pomp_add_subdirectories)
  pomp_glob(lists */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Marks a target as code that enters the measured process.
function(pomp_guest target)
  target_compile_options(${target} PRIVATE -fno-plt -ftls-model=initial-exec)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "SHARED_LIBRARY|MODULE_LIBRARY")
    target_link_options(${target} PRIVATE LINKER:-z,text LINKER:-z,nodelete LINKER:--as-needed)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN")
    install(TARGETS ${target} LIBRARY DESTINATION lib)
  endif()
endfunction()

add_subdirectory(pomp)
add_subdirectory(opari-lite)
add_subdirectory(measure)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
