qtrace_folder(qtrace_capture_objects OBJECT GLOBS *.c USES qtrace_format)
target_include_directories(qtrace_capture_objects PUBLIC include)
qtrace_machine_code(qtrace_capture_objects)

# For the project's own programs, which share base/ and format/ with the library.
add_library(qtrace_capture STATIC $<TARGET_OBJECTS:qtrace_capture_objects>)
target_link_libraries(qtrace_capture PUBLIC qtrace_format)
target_include_directories(qtrace_capture PUBLIC include)

# For users: one object in which only qtrace_* is global, so that not even a static link can clash
# with a name in their simulator.
set(whole "${CMAKE_CURRENT_BINARY_DIR}/qtrace.o")
add_custom_command(OUTPUT "${whole}"
  COMMAND "${CMAKE_LINKER}" -r -o "${whole}"
          $<TARGET_OBJECTS:qtrace_capture_objects> $<TARGET_FILE:qtrace_format>
          $<TARGET_FILE:qtrace_base>
  COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=qtrace_* "${whole}"
  DEPENDS qtrace_capture_objects $<TARGET_OBJECTS:qtrace_capture_objects> qtrace_format qtrace_base
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(qtrace_static STATIC "${whole}")
target_link_libraries(qtrace_static PRIVATE
  $<BUILD_INTERFACE:qtrace_needs::zstd> $<INSTALL_INTERFACE:zstd> ${CMAKE_THREAD_LIBS_INIT})

add_library(qtrace_shared SHARED $<TARGET_OBJECTS:qtrace_capture_objects>)
target_link_libraries(qtrace_shared PRIVATE qtrace_format)
# The ABI has a number of its own: programs linked to any release so far run on this library.
set(abi 1)
set_target_properties(qtrace_shared PROPERTIES
  VERSION ${abi}.${PROJECT_VERSION} SOVERSION ${abi} EXPORT_NAME qtrace)

foreach(library qtrace_static qtrace_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME qtrace LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(qtrace::qtrace ALIAS qtrace_shared)
add_library(qtrace::qtrace_static ALIAS qtrace_static)
