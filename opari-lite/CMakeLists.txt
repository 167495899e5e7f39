pomp_glob(sources instrument.c source/*.c directive/*.c rewrite/*.c c/*.c fortran/*.c)
add_library(opari_instrument STATIC ${sources})
target_link_libraries(opari_instrument PUBLIC pomp_support PkgConfig::GLIB)

pomp_add_subdirectories()
