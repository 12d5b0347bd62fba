qtrace_folder(qtrace_report STATIC GLOBS *.c */*.c USES qtrace_analyze)
qtrace_embed(qtrace_report HTML_FILES html/script.js html/style.css)
