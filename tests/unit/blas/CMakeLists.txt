set(source ${PROJECT_SOURCE_DIR}/measure/sources/blas)
pomp_unit_test(blas pomp_analysis)
target_sources(unit-blas PRIVATE ${source}/arguments.c ${source}/routines.c)
