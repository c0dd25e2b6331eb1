base_sources = files('buffer.c', 'clock.c', 'fair_queue.c', 'hex.c', 'id_map.c', 'json.c', 'log.c', 'sha256.c',
  'time_text.c')
base = declare_dependency(
  link_with: static_library('base', base_sources,
    include_directories: root, dependencies: crypto, pic: true,
    gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: crypto,
)
