pomp_unit_test(sites pomp_sites)
