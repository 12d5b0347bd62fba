qtrace_folder(qtrace_report STATIC GLOBS *.c export/*.c sites/*.c USES qtrace_analyze)
