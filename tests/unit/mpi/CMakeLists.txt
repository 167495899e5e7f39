pomp_unit_test(mpi pomp_analysis)
foreach(name held_requests records routines scratch)
  target_sources(unit-mpi PRIVATE ${PROJECT_SOURCE_DIR}/measure/sources/mpi/${name}.c)
endforeach()
