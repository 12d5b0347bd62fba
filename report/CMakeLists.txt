qtrace_folder(qtrace_report STATIC GLOBS *.c USES qtrace_analyze)
