pomp_add_subdirectories()
