add_library(pomp_ompt OBJECT mutexes.c regions.c tasks.c tool.c worksharing.c)
pomp_guest(pomp_ompt)
pomp_preload(pomp_ompt)
