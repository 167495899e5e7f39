pomp_glob(pages *.md)
install(FILES ${pages} DESTINATION share/doc/pomp)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/pomp RENAME copyright)
