qtrace_folder(qtrace_report STATIC GLOBS *.c export/*.c html/*.c plot/*.c sites/*.c USES qtrace_analyze)
qtrace_embed(qtrace_report HTML_FILES html/script.js html/style.css)
