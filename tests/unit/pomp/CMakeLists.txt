pomp_unit_test(pomp pomp_support)
