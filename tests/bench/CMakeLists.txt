# Each bench_NAME.c is a program, which `./dev bench NAME` runs. The other sources here are shared.
file(GLOB benchmarks CONFIGURE_DEPENDS bench_*.c)
file(GLOB shared CONFIGURE_DEPENDS *.c)
list(FILTER shared EXCLUDE REGEX "/bench_[^/]*$")
add_library(bench_support STATIC ${shared} ../support/onnx_writer.c)
target_include_directories(bench_support PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(bench_support PUBLIC "${PROJECT_SOURCE_DIR}/capture/include")
target_link_libraries(bench_support PUBLIC qtrace_text)
target_compile_definitions(bench_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

foreach(source IN LISTS benchmarks)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  # The library is linked as a user would link it. Beside OTF2, both are shared libraries.
  target_link_libraries(${name} PRIVATE bench_support
    $<IF:$<STREQUAL:${name},bench_otf2>,qtrace_shared,qtrace_static>)
  add_dependencies(${name} qtrace qprof)
endforeach()

find_library(OTF2_LIBRARY NAMES open-trace-format2 otf2 REQUIRED)
target_link_libraries(bench_otf2 PRIVATE ${OTF2_LIBRARY})

find_library(LTTNG_LIBRARY lttng-ust)
find_program(LTTNG_PROGRAM lttng)
find_program(BABELTRACE_PROGRAM babeltrace2)
if(LTTNG_LIBRARY AND LTTNG_PROGRAM AND BABELTRACE_PROGRAM)
  target_compile_definitions(bench_lttng PRIVATE HAVE_LTTNG)
  target_link_libraries(bench_lttng PRIVATE ${LTTNG_LIBRARY} ${CMAKE_DL_LIBS})
endif()
