qtrace_folder(qtrace_cli STATIC GLOBS *.c USES qtrace_sim qtrace_report)

foreach(program qtrace qprof)
  file(GLOB sources CONFIGURE_DEPENDS ${program}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${program}_commands STATIC ${sources})
  target_link_libraries(${program}_commands PUBLIC qtrace_cli)
  qtrace_warnings(${program}_commands)
  add_executable(${program} ${program}/main.c)
  target_link_libraries(${program} PRIVATE ${program}_commands)
  qtrace_warnings(${program})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  if(QTRACE_INSTALL AND NOT CMAKE_CROSSCOMPILING AND NOT QTRACE_SANITIZE)
    add_custom_command(TARGET ${program} POST_BUILD
      COMMAND ${program} --man > ${program}.1
      COMMAND ${program} --completion > ${program}.bash)
  endif()
endforeach()
