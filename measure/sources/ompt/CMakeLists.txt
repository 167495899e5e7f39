add_library(pomp_ompt OBJECT fork.c mutexes.c regions.c tasks.c tool.c worksharing.c)
pomp_guest(pomp_ompt)
pomp_preload(pomp_ompt)
