check = dependency('check', include_type: 'system')
unit_main = static_library('unit_main', 'main.c', include_directories: root, dependencies: check)

# Each folder adds {name: [sources, dependencies]}; the sources define unit_tests().
unit_suites = {}
subdir('admin')
subdir('base')
subdir('kernel')
subdir('storage')
subdir('config')
subdir('ingest')
subdir('modules')
subdir('nostr')
subdir('validator')
subdir('club')
subdir('feed')
subdir('readers')
subdir('follow')

foreach name, suite : unit_suites
  program = executable('test-' + name, suite[0],
    link_with: unit_main, dependencies: [check, base] + suite[1],
    c_args: cc.get_supported_arguments('-Wno-gnu-zero-variadic-macro-arguments'))
  test(name, program, suite: 'unit', workdir: meson.project_source_root(), timeout: 600)
endforeach
