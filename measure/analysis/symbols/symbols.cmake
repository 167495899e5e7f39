pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)
find_library(IBERTY_LIBRARY iberty REQUIRED)
list(APPEND libraries PkgConfig::LIBDW ${IBERTY_LIBRARY})
