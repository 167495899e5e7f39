AM_CFLAGS = $(OPENMP_CFLAGS)
lib_LTLIBRARIES = libsum.la
libsum_la_SOURCES = sum.c
bin_PROGRAMS = main
main_LDADD = libsum.la
