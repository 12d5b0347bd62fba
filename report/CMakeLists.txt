qtrace_folder(qtrace_report STATIC GLOBS */*.c USES qtrace_analyze qtrace_needs::z)
qtrace_embed(qtrace_report HTML_FILES report/look.css report/page_*.js)
