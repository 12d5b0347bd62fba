qtrace_folder(qtrace_cli STATIC GLOBS *.c USES qtrace_sim qtrace_report)

foreach(program qtrace qprof)
  file(GLOB sources CONFIGURE_DEPENDS ${program}/*.c)
  add_executable(${program} ${sources})
  target_link_libraries(${program} PRIVATE qtrace_cli)
  qtrace_warnings(${program})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  if(QTRACE_INSTALL AND NOT CMAKE_CROSSCOMPILING AND NOT QTRACE_SANITIZE)
    add_custom_command(TARGET ${program} POST_BUILD
      COMMAND ${program} --man > ${program}.1
      COMMAND ${program} --completion > ${program}.bash)
  endif()
endforeach()
