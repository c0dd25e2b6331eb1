project('sankid', 'c',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DSANKID_VERSION="@0@"'.format(meson.project_version()),
  '-Wvla', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
  language: 'c',
)
root = include_directories('.')

crypto = dependency('libcrypto')
subdir('base')
subdir('kernel')
if not get_option('daemon')
  subdir_done()
endif

cjson = dependency('libcjson', include_type: 'system')
inih = dependency('inih')
lws = dependency('libwebsockets', include_type: 'system')
secp256k1 = dependency('libsecp256k1')
sqlite = dependency('sqlite3', version: '>=3.35') # for ON CONFLICT with no target
ssl = dependency('libssl')
systemd = dependency('libsystemd')
threads = dependency('threads')

subdir('nostr')
subdir('config')
subdir('validator')
subdir('storage')
subdir('modules')
subdir('web')
subdir('daemon')
subdir('cli')
subdir('tools')
subdir('systemd')
subdir('docs/man')

if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
