pomp_unit_test(mpi pomp_analysis)
target_sources(unit-mpi PRIVATE ${PROJECT_SOURCE_DIR}/measure/sources/mpi/routines.c)
