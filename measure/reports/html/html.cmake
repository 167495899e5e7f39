# The page's style sheets and scripts become arrays of bytes in the command.
pomp_glob(page_files ${CMAKE_CURRENT_SOURCE_DIR}/page/*.css ${CMAKE_CURRENT_SOURCE_DIR}/page/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(page_entries "")
foreach(page_file IN LISTS page_files)
  cmake_path(GET page_file FILENAME page_name)
  file(READ ${page_file} page_digits HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" page_bytes "${page_digits}")
  string(APPEND page_entries "{\"${page_name}\", \"${page_bytes}\"},\n")
endforeach()
file(CONFIGURE OUTPUT page_assets.c @ONLY CONTENT
     "#include \"measure/reports/html/page.h\"\nconst struct page_asset page_assets[] = {\n@page_entries@{0}};\n")
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/page_assets.c)
