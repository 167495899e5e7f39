# What the sources for libgomp and for OMPT share.
add_library(pomp_openmp OBJECT code.c constructs.c frames.c limits.c sequel.c)
pomp_guest(pomp_openmp)
pomp_preload(pomp_openmp)
