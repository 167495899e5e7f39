pomp_unit_test(html pomp_reports)
