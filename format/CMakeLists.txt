qtrace_folder(qtrace_format STATIC GLOBS trace/*.c SHOWS trace USES qtrace_base)
qtrace_machine_code(qtrace_format)

if(QTRACE_TOOLS)
  qtrace_folder(qtrace_machine STATIC GLOBS machine/*.c SHOWS machine USES qtrace_format qtrace_text)
  qtrace_embed(qtrace_machine BUILT_IN_DEVICES machine/devices/*.json)
endif()
