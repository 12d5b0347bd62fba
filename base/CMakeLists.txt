# libqtrace uses the first target, and may not depend on the libraries of the second.
qtrace_folder(qtrace_base STATIC GLOBS *.c SHOWS *.h USES qtrace_needs::zstd Threads::Threads)
target_include_directories(qtrace_base SYSTEM PRIVATE "${QTRACE_xxhash_INCLUDE}")
qtrace_machine_code(qtrace_base)

if(QTRACE_TOOLS)
  # Only programs read compressed inputs, so only they link zlib.
  target_include_directories(qtrace_base SYSTEM PRIVATE "${QTRACE_z_INCLUDE}")
  target_link_libraries(qtrace_base INTERFACE
    "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:qtrace_needs::z>")
  qtrace_folder(qtrace_text STATIC GLOBS text/*.c SHOWS text
    USES qtrace_base qtrace_needs::jansson qtrace_needs::csv m)
else()
  set_source_files_properties(compression.c source.c PROPERTIES HEADER_FILE_ONLY ON)
endif()
