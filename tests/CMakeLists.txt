qtrace_find(cmocka cmocka.h libcmocka-dev REQUIRED)
set(QTRACE_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
  "Vendors' files and Perfetto's tools, for the extra tests")

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC qtrace_commands qprof_commands qtrace_needs::cmocka)
target_compile_definitions(test_support PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}"
  SHARED_DIR="${QTRACE_SHARED_DIR}")

# The calls that support/faults.c can fail.
set(wrapped malloc calloc realloc aligned_alloc strdup strndup vasprintf mmap64 pthread_create
  ZSTD_createCCtx ZSTD_createDCtx write fwrite)
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")

# Each test_*.c is a program. The other sources in its folder are fixtures that it may use.
add_custom_target(threaded_tests)
foreach(folder base format capture sim analyze report cli fuzz)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/test_*.c)
  file(GLOB fixtures CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER fixtures EXCLUDE REGEX "/(test_[^/]*|fuzzer\\.c)$")
  set(library test_support)
  if(fixtures)
    set(library ${folder}_fixtures)
    add_library(${library} STATIC ${fixtures})
    target_link_libraries(${library} PUBLIC test_support)
  endif()
  foreach(source IN LISTS tests)
    get_filename_component(name "${source}" NAME_WE)
    string(REGEX REPLACE "^test" "${folder}" name "${name}")
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE ${library})
    add_dependencies(${name} qtrace qprof)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
    if(name MATCHES "_threads$")
      add_dependencies(threaded_tests ${name})
    elseif(name MATCHES "_faults$")
      target_link_options(${name} PRIVATE ${wrapped})
    endif()
  endforeach()
endforeach()

# Here so that the lint knows how to compile it. The install test builds and runs it.
add_executable(my_simulator EXCLUDE_FROM_ALL ../samples/my_simulator.c)
target_link_libraries(my_simulator PRIVATE qtrace_capture)

# Of one header from each folder, a target can include just those that docs/architecture.md allows.
set(headers base/error.h base/text/text.h format/trace/block.h format/machine/machine.h
  capture/failure.h qtrace.h sim/machines.h
  analyze/model/profile.h report/summarize/findings.h cli/command.h)
function(check_includes target allowed)
  add_test(NAME includes_${target} COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_C_COMPILER}"
    "-DPATHS=$<TARGET_PROPERTY:qtrace_${target},INCLUDE_DIRECTORIES>" "-DHEADERS=${headers}"
    "-DALLOWED=^(${allowed})" -P "${CMAKE_CURRENT_SOURCE_DIR}/includes.cmake")
endfunction()
check_includes(base "base/error")
check_includes(text "base/")
check_includes(format "base/error|format/trace")
check_includes(capture_objects "base/error|format/trace|capture/|qtrace")
check_includes(sim "base/|format/|qtrace|sim/")
check_includes(analyze "base/|format/|analyze/")
check_includes(report "base/|format/|analyze/|report/")
check_includes(cli "base/|format/|qtrace|sim/|analyze/|report/|cli/")

# No source files call each other in a circle.
set(objects qtrace_base qtrace_text qtrace_format qtrace_machine qtrace_capture_objects qtrace_sim
  qtrace_analyze qtrace_report qtrace_cli qtrace_commands qprof_commands)
list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_test(NAME circles COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DBUILD=${PROJECT_BINARY_DIR}"
  "-DOBJECTS=${objects}" -P "${CMAKE_CURRENT_SOURCE_DIR}/circles.cmake")

if(QTRACE_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(fuzzer fuzz/fuzzer.c)
  target_link_libraries(fuzzer PRIVATE fuzz_fixtures)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
