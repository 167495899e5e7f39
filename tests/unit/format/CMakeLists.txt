pomp_unit_test(format pomp_format pomp)
add_test(NAME unit-format-trace COMMAND unit-format)
set_tests_properties(unit-format-trace PROPERTIES LABELS unit ENVIRONMENT POMP_BACKEND=trace)
