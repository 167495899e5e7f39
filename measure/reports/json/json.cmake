pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET GLOBAL yajl)
list(APPEND libraries PkgConfig::YAJL)
