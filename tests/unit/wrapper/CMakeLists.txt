pomp_unit_test(wrapper opari_wrapper)
