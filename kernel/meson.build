kernel_core = static_library('kernel_core',
  files(
    'abi/abi.c', 'abi/positions.c', 'abi/primitives.c', 'abi/request.c', 'abi/sessions.c',
    'names.c',
    'notation/chess.c', 'notation/fen.c', 'notation/pmn.c', 'notation/san.c',
    'position/attack.c', 'position/canonicalize.c', 'position/effects.c', 'position/feen.c',
    'position/moves.c', 'position/perft.c', 'position/public.c', 'position/resolve.c',
    'position/terminal.c',
    'rules/canonical_json.c', 'rules/document.c', 'rules/geometry.c', 'rules/ggn.c',
    'rules/link.c', 'rules/manifest.c', 'rules/possibility.c', 'rules/reference_ggn.c',
    'rules/rules.c', 'rules/variant.c',
    'session/clock.c', 'session/explain.c', 'session/game.c', 'session/replay.c',
    'session/selection.c', 'session/verdict.c',
  ),
  dependencies: base, pic: true, gnu_symbol_visibility: 'hidden',
  c_args: cc.get_supported_arguments('-fno-semantic-interposition'),
)

# The reference rules go through the same compiler as any others, but at build time.
builtin_rules = custom_target('builtin_rules',
  input: 'reference/manifest.json', output: 'builtin_rules.c', feed: true, capture: true,
  command: executable('embed-rules', 'reference/embed.c', link_with: kernel_core, dependencies: base),
)
kernel_builtin = static_library('kernel_builtin', builtin_rules,
  include_directories: root, pic: true,
)

kernel = declare_dependency(link_with: [kernel_builtin, kernel_core], dependencies: base)

libsanki = shared_library('sanki',
  link_whole: [kernel_builtin, kernel_core], dependencies: base,
  version: meson.project_version(), soversion: 0, install: true,
)
install_headers('sanki.h')

# Given the target, meson would list its private parts, and users would need OpenSSL's headers.
# The second set of variables makes build/meson-uninstalled/ work with nothing installed.
import('pkgconfig').generate(
  name: 'libsanki', filebase: 'libsanki', description: 'The Sanki rules kernel',
  libraries: ['${search}', '-lsanki'], subdirs: [], extra_cflags: '-I${headers}',
  unescaped_variables: {'search': '-L${libdir}', 'headers': '${includedir}'},
  unescaped_uninstalled_variables: {
    'search': '-L${prefix}/kernel -Wl,-rpath,${prefix}/kernel', 'headers': '${srcdir}/kernel'},
)
