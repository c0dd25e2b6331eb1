subdir('ctl')
lines_source = files('common/lines.c')
sankictl = executable('sankictl', ctl_sources, lines_source,
  dependencies: [base, kernel, config, storage, rule_loader, lws, ssl],
  install: true,
)

# The plugin's logic, which its fuzz target links too.
plugin_sources = files(
  'strfry/adviser.c',
  'strfry/channel.c',
  'strfry/deletion.c',
  'strfry/mapping.c',
  'strfry/memory.c',
  'strfry/next.c',
  'strfry/policy.c',
  'strfry/receipts.c',
  'strfry/input.c',
) + receipt_file_source
plugin = declare_dependency(
  link_with: static_library('plugin', plugin_sources, dependencies: [validator, threads]),
  dependencies: [validator, threads],
)
sankid_strfry = executable('sankid-strfry', 'strfry/main.c', lines_source,
  dependencies: plugin,
  install: true,
)
wasmtime = dependency('wasmtime', method: 'pkg-config', include_type: 'system',
  required: get_option('module'))
if wasmtime.found()
  executable('sanki-module',
    files('module/main.c', 'module/sandbox.c') + lines_source + rules_file_source + base_sources,
    include_directories: root,
    dependencies: [crypto, wasmtime],
    # The runtime's threads and its trap handlers don't work under the thread sanitizer.
    override_options: get_option('b_sanitize') == 'thread' ? ['b_sanitize=none'] : [],
    install: true,
  )
endif
