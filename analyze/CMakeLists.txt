qtrace_folder(qtrace_analyze STATIC GLOBS */*.c */*/*.c USES qtrace_machine qtrace_needs::yajl)
qtrace_embed(qtrace_analyze STANDARD_BUCKET_FILES model/standard_buckets.json)
qtrace_embed(qtrace_analyze NSIGHT_BUCKET_FILES import/nsight/buckets.json)
