qtrace_folder(qtrace_sim STATIC GLOBS *.c */*.c */*/*.c */*/*/*.c
  USES qtrace_capture qtrace_machine)
qtrace_embed(qtrace_sim BUILT_IN_MACHINES machines/*.json)
qtrace_embed(qtrace_sim EXAMPLE_WORKLOAD workload/example.json)
qtrace_embed(qtrace_sim AMDGPU_DEFAULTS targets/amdgpu/defaults.json)
qtrace_embed(qtrace_sim ASCEND_DEFAULTS targets/ascend/defaults.json)
qtrace_embed(qtrace_sim CHIMERA_DEFAULTS targets/chimera/defaults.json)
qtrace_embed(qtrace_sim LANGUAGE_FAMILIES workload/language/families.json)
