qtrace_folder(qtrace_report STATIC GLOBS *.c export/*.c USES qtrace_analyze)
