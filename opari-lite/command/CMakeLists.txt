add_executable(opari-lite main.c files.c)
target_link_libraries(opari-lite PRIVATE opari_wrapper)
install(TARGETS opari-lite RUNTIME DESTINATION bin)
