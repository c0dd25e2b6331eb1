config_sources = files(
  'config.c',
  'file.c',
  'key_file.c',
  'settings.c',
  'values.c',
)
config = declare_dependency(
  link_with: static_library('config', config_sources, dependencies: [nostr, kernel, inih]),
  dependencies: [nostr, kernel, inih],
)

config_file = get_option('prefix') / get_option('sysconfdir') / 'sankid/sankid.conf'
meson.add_install_script('install-if-absent', files('sankid.conf'), config_file)
