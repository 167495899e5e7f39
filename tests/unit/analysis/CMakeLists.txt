pomp_unit_test(analysis pomp_reports)
