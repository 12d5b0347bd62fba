qtrace_folder(qtrace_analyze STATIC GLOBS *.c */*.c import/*/*.c USES qtrace_text)
qtrace_embed(qtrace_analyze STANDARD_BUCKET_FILES standard_buckets.json)
