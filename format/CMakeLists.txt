qtrace_folder(qtrace_format STATIC GLOBS *.c trace/*.c SHOWS *.h trace
  USES qtrace_needs::zstd Threads::Threads)
qtrace_machine_code(qtrace_format)

if(QTRACE_TOOLS)
  qtrace_folder(qtrace_text STATIC GLOBS text/*.c SHOWS text
    USES qtrace_format qtrace_needs::jansson qtrace_needs::csv m)
endif()
